package lang

// memo holds results by the address of the function that made them.
type memo map[any]any

// PerText returns a form of read that runs once for each text. Files with the same
// text share the result, so it must not depend on a file's path or tree, or be changed.
func PerText[T any](read func(*File) (T, error)) func(*File) (T, error) {
	type result struct {
		value T
		err   error
	}
	return func(f *File) (T, error) {
		r, known := f.memo[&read].(result)
		if !known {
			r.value, r.err = read(f)
			f.memo[&read] = r
		}
		return r.value, r.err
	}
}

// PerTree returns a form of build that runs once for each tree. With it, a
// language's own packages keep their richer view of a tree where all callers find it.
func PerTree[T any](build func(*Tree) *T) func(*Tree) *T {
	return func(t *Tree) *T {
		value, known := t.memo[&build].(*T)
		if !known {
			value = build(t)
			t.memo[&build] = value
		}
		return value
	}
}
