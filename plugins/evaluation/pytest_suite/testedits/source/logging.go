package source

import (
	"slices"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var loggingName = lazy.Regexp(`(?i)(^|[._])_*(log|logger|logging|getlogger|print|display)([._]|$)`)

// OnlyLogs reports whether a parameter can do no more than turn logging on or off.
func OnlyLogs(function *project.Def, parameter string) bool {
	passedOn, quiet := map[*pyast.Node]bool{}, map[*pyast.Node]bool{}
	skip := func(n *pyast.Node) bool {
		// The last branches of an if may log although the first does not.
		for i := len(n.Kids) - 1; n.Kind == pyast.If && i > 1 && isLogging(n.Kids[i]); i-- {
			quiet[n.Kids[i]] = true
		}
		return quiet[n] || !isBranch(n) && isLogging(n)
	}
	for _, n := range pyast.Nodes(skip, function.Node) {
		if n.Callee() == function.Name {
			for _, argument := range n.Kids[1:] {
				passedOn[argument] = true
				if argument.Kind == pyast.Keyword || argument.Kind == pyast.DictSplat {
					passedOn[argument.Kids[0]] = true
				}
			}
		} else if n.Is(pyast.Name, parameter) && !passedOn[n] {
			return false
		}
	}
	return function.Kind == project.Function
}

func isLogging(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.If, pyast.For:
		return !slices.ContainsFunc(n.Kids, func(part *pyast.Node) bool { return isBranch(part) && !isLogging(part) })
	case pyast.Block:
		return !slices.ContainsFunc(n.Kids, func(statement *pyast.Node) bool { return !isLogging(statement) })
	case pyast.Elif, pyast.Else:
		return isLogging(n.Kids[len(n.Kids)-1])
	case pyast.Expression, pyast.Assign:
		value := n.Kids[len(n.Kids)-1]
		if value.Kind != pyast.Call {
			return false
		}
		root, attributes := value.Kids[0].Chain()
		return loggingName().MatchString(root.LastName() + root.Callee() + attributes)
	}
	return n.Kind == pyast.Imports || n.Kind == pyast.Pass
}

func isBranch(n *pyast.Node) bool {
	return n.Kind == pyast.Block || n.Kind == pyast.Elif || n.Kind == pyast.Else
}
