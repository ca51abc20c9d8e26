package lang

// Reread returns the change as it is after some of its files were put back. No text is parsed again.
func (c *Change) Reread() *Change {
	next := &Change{Before: c.Before, After: NewTree(c.After.ctx, c.After.FS, c.After.languageOf)}
	next.After.readings, next.After.Roots = c.After.readings, c.After.Roots
	for _, f := range c.Files {
		f.After = next.After.File(f.Path)
		if f.Before != nil || f.After != nil {
			next.Files = append(next.Files, f)
		}
	}
	return next
}
