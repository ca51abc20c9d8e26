package syntax

import "github.com/smacker/go-tree-sitter/golang"

// Go returns the grammar of Go, for code that treats all languages' trees alike.
func Go() Grammar { return Grammar{"Go", golang.GetLanguage()} }
