package lang

// Modules finds a file by its module, for a language whose imports start at
// roots that only the build knows, such as src/main/java.
type Modules map[string]string

// IndexModules lists each file under its module, as seen from the repository's
// root and from every folder that mayBeRoot. Of two with one name, the shorter path wins.
func IndexModules(l Language, files []string, mayBeRoot func(folder string) bool) Modules {
	modules := Modules{}
	add := func(module, file string) {
		if other, taken := modules[module]; !taken || len(file) < len(other) {
			modules[module] = file
		}
	}
	for _, file := range files {
		module := l.Module(file)
		add(module, file)
		for at, b := range []byte(module) {
			if b == '/' && mayBeRoot(module[:at]) {
				add(module[at+1:], file)
			}
		}
	}
	return modules
}

// Find returns the file of the first of the modules that has one, as a [Resolver] would.
func (m Modules) Find(modules ...string) []string {
	for _, module := range modules {
		if file, found := m[module]; found {
			return []string{file}
		}
	}
	return nil
}
