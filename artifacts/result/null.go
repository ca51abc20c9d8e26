package result

// OrNull is nil for the zero value, which a record shows as null.
func OrNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}
