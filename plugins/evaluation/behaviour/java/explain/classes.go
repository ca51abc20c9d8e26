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

func (c *comparison) checkField(old, now *cf.Field) {
	report := func(why string) { c.report(now.Ref().String(), c.now.placesOfField(now), "%s %s", now.Name, why) }
	switch changed := old.Access ^ now.Access; {
	case old.Value != now.Value:
		report("is a constant with another value")
	case changed&^(visible|cf.Private) != 0 || isNarrower(now.Access, old.Access) && c.isAPI(&old.Member):
		report("has other modifiers")
	case effective(old.Annotations) != effective(now.Annotations) || old.Generics != now.Generics:
		report("has other annotations or type arguments")
	case changed.Is(cf.Public) && !now.Is(cf.Static) && c.now.mayBeBean(now.Class):
		report("may be found by reflection, as a property")
	}
}

// checkLoneField checks a field that only one side has. The code that sets or reads it is compared as well.
func (c *comparison) checkLoneField(t *tree, f *cf.Field) {
	if f.Is(cf.Synthetic) {
		return
	}
	report := func(why string) { c.report(f.Ref().String(), t.placesOfField(f), "%s %s", f.Name, why) }
	isPaired := c.oldFields[f] != nil
	for _, old := range c.oldFields {
		isPaired = isPaired || old == f
	}
	switch file := t.naming(&f.Member); {
	case f.Name == "serialVersionUID" || f.Name == "serialPersistentFields":
		report("decides how objects are serialised")
	case file != "":
		report("is named in " + file)
	case isPaired:
	case !f.Is(cf.Static) || f.Is(cf.Enum):
		report("is a field that the other version lacks")
	case t.isOld && c.isAPI(&f.Member):
		report("is gone, and code outside the project may use it")
	}
}

// pairFields finds constants that were moved, and private fields that were renamed where nothing looks for their names.
func (c *comparison) pairFields() {
	olds, news := c.old.loneFields(), c.now.loneFields()
	for _, old := range olds {
		i := slices.IndexFunc(news, func(now *cf.Field) bool {
			if old.Descriptor != now.Descriptor || old.Value != now.Value || old.Generics != now.Generics {
				return false
			} else if old.Value != "" && old.Is(cf.Static) {
				return old.Name == now.Name && now.Is(cf.Static) && !isNarrower(now.Access, old.Access)
			}
			return old.Class.Name == now.Class.Name && old.Access == now.Access && old.Is(cf.Private) &&
				old.Annotations+now.Annotations == "" &&
				slices.Index(old.Class.Fields, old) == slices.Index(now.Class.Fields, now) &&
				(old.Is(cf.Static) || !c.now.isSerializable(now.Class) && !c.now.mayBeBean(now.Class))
		})
		if i >= 0 {
			c.oldFields[news[i]] = old
			news = slices.Delete(news, i, i+1)
		}
	}
}

func (t *tree) loneFields() (fields []*cf.Field) {
	for _, class := range t.declared() {
		for _, f := range class.Fields {
			if !f.Is(cf.Synthetic) && t.other.own[class.Name].Field(f.Name, f.Descriptor) == nil {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// checkLoneClasses checks the classes that only one side has. Code that uses one is compared as well.
func (c *comparison) checkLoneClasses() {
	for _, t := range []*tree{c.old, c.now} {
		for _, class := range t.declared() {
			if t.other.own[class.Name] != nil {
				continue
			}
			report := func(why string) { c.report(class.Name, t.placesOfClass(class), "%s %s", simple(class.Name), why) }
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
