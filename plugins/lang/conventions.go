package lang

// Conventions say how code can be used without being mentioned. Any may be left out.
type Conventions struct {
	// ImportsNameFiles is true if a file can be imported only by spelling its name, or
	// from inside the package that it stands for. A text search then finds all importers.
	ImportsNameFiles bool
	// Fixtures is the name of a file whose definitions all files in and below its folder can use.
	Fixtures string
	// SpecialPrefix starts the names of the methods that the language itself calls.
	SpecialPrefix string
	// Constructors are the special methods that every use of a class runs.
	Constructors []string
	// Fallback is the function that answers for the names that its file does not define.
	Fallback string
	// Self is what a method calls its own object.
	Self string
}

// Conventional is a [Language] that has [Conventions].
type Conventional interface {
	Conventions() Conventions
}

// Conventions returns those of the file's language.
func (f *File) Conventions() Conventions {
	if l, has := f.Language.(Conventional); has {
		return l.Conventions()
	}
	return Conventions{}
}
