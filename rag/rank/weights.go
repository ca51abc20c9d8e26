package rank

// The weights were chosen on five of RefactorBench's repositories: see docs/retrieval.md.
// A change to any of them needs a new [Version].

// How sure it is that a text means code by a word. An identifier or a path has 1.
const (
	// joinedWords are neighbours that make a name or a path together.
	joinedWords = 0.7
	// likely is a word beside "function" or its like, or an identifier taken as a file's name.
	likely = 0.6
	// anyWordAsPath and anyWordAsName are for every other word.
	anyWordAsPath = 0.3
	anyWordAsName = 0.2
	// asFolder is for a path taken as the folder that it may be.
	asFolder = 0.5
	// guessed is the most relevant definition, if the text names none.
	guessed = 0.4
)

// Fusion.
const (
	// rankOffset is the k of reciprocal-rank fusion. The usual 60 would hardly tell apart the places of a short list.
	rankOffset = 20
	// pathsVote is the weight of the query of paths. Every other list has 1.
	pathsVote = 0.5
)

// What a file gets for each link to the text.
const (
	forDefining  = 1.2
	forUsing     = 1.0
	forNamed     = 1.0
	forBoth      = 0.5
	forImporting = 0.4
	forTesting   = 0.3
	forRelevance = 0.2
)

// Discounts and boosts.
const (
	// secondChunk is what a file's second chunk has of its score. A third has half of that.
	secondChunk = 0.15
	// anotherUse is the least that it has of a name's weight, if it has that name.
	anotherUse = 0.4
	// halfWeightFiles is the number of files at which a link that all of them have counts half.
	halfWeightFiles = 12.0
	// withoutImport is for a file that has a name, but imports no file that defines it.
	withoutImport = 0.3
	// wrongFolders is for a file that has only the last part of a path, and unmentionedFolder for each of its folders
	// that the text lacks.
	wrongFolders      = 0.2
	unmentionedFolder = 0.25
	// inNamedFile and guessInNamedFile favour the definitions in a file that the text names.
	inNamedFile      = 10
	guessInNamedFile = 3
	// aboutOneName is what a file's importers lose if the text names a definition in it.
	aboutOneName = 0.7
	// prior is the evidence that a file has without any.
	prior = 0.05
)
