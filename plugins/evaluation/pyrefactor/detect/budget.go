package detect

// maxWork bounds the features that one search compares.
const maxWork = 30_000_000

type budget struct{ work int }

// afford takes n units from the budget, and reports whether they were there.
func (b *budget) afford(n int) bool {
	b.work += n + 1
	return !b.spent()
}

func (b *budget) spent() bool { return b.work > maxWork }
