package explain

import (
	"fmt"
	"path"
	"slices"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/java/flow"
)

func packageOf(class string) string { return path.Dir(class) }

// checkClass compares the header and the fields of a class that both sides have.
func (c *comparison) checkClass(old, now *cf.Class) {
	report := func(why string) { c.report(now.Name, c.now.placesOfClass(now), "%s %s", simple(now.Name), why) }
	changed := (old.Access ^ now.Access) &^ (visible | cf.Private)
	switch {
	case old.Super != now.Super || !slices.Equal(old.Interfaces, now.Interfaces) || old.Generics != now.Generics:
		report("has other supertypes or type parameters")
	case changed != 0 || isNarrower(now.Access, old.Access) || !slices.Equal(old.Permits, now.Permits):
		report("has other modifiers")
	case effective(old.Annotations) != effective(now.Annotations):
		report("has other annotations")
	case !slices.Equal(fieldOrder(old, now), fieldOrder(now, old)) && (now.Is(cf.Enum) || c.now.mayBeBean(now)):
		report("has its fields or constants in another order")
	case !slices.Equal(serialForm(old), serialForm(now)) && c.now.hasImplicitSerialVersion(now):
		report("has no serialVersionUID, so objects that were serialised before may no longer be read")
	}
	for _, f := range now.Fields {
		if twin := old.Field(f.Name, f.Descriptor); twin != nil {
			c.checkField(twin, f)
		} else {
			c.checkLoneField(c.now, f)
		}
	}
	for _, f := range old.Fields {
		if now.Field(f.Name, f.Descriptor) == nil {
			c.checkLoneField(c.old, f)
		}
	}
}

// fieldOrder lists the enum constants and the fields of objects that a class shares with its twin.
func fieldOrder(class, twin *cf.Class) (names []string) {
	for _, f := range class.Fields {
		if (f.Is(cf.Enum) || !f.Is(cf.Static|cf.Synthetic)) && twin.Field(f.Name, f.Descriptor) != nil {
			names = append(names, f.Name)
		}
	}
	return names
}

// checkLoneClasses checks the classes that only one side has. Code that uses one is compared as well.
func (c *comparison) checkLoneClasses() {
	for _, t := range []*tree{c.old, c.now} {
		for _, class := range t.declared() {
			if t.other.own[class.Name] != nil {
				continue
			}
			report := func(why string) {
				c.report(class.Name, t.placesOfClass(class), "%s %s", simple(class.Name), why)
			}
			wasThere := c.baseline == nil || c.baseline.old.Class(class.Name) != nil
			if file := t.namingClass(class); file != "" {
				report("is named in " + file)
			} else if t.isOld && class.Is(visible) && wasThere {
				report("is gone, and code outside the project may use it")
			}
		}
	}
}

func (t *tree) isSerializable(class *cf.Class) bool {
	return t.Extends(class.Name, "java/io/Serializable") || t.Missing(class.Name) != ""
}

// hasImplicitSerialVersion reports whether the JVM computes a class's version from its [serialForm].
func (t *tree) hasImplicitSerialVersion(class *cf.Class) bool {
	return t.isSerializable(class) && class.Field("serialVersionUID", "J") == nil && !class.Is(cf.Interface) &&
		!t.Extends(class.Name, "java/lang/Enum") && class.Super != "java/lang/Record"
}

// serialForm lists the members of the source from which a serialVersionUID is computed.
func serialForm(class *cf.Class) (parts []string) {
	for _, m := range class.Methods {
		if !m.Is(cf.Private) && !m.IsGlue() {
			parts = append(parts, fmt.Sprint(m.Ref(), m.Access))
		}
	}
	for _, f := range class.Fields {
		if (!f.Is(cf.Private) || !f.Is(cf.Static)) && f.Name != flow.AssertionsField {
			parts = append(parts, fmt.Sprint(f.Ref(), f.Access))
		}
	}
	slices.Sort(parts)
	return parts
}
