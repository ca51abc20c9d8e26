package explain

import (
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/java/flow"
)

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

// pairFields finds the constants that were moved, and the private fields that were renamed.
func (c *comparison) pairFields() {
	olds, news := c.old.loneFields(), c.now.loneFields()
	for _, old := range olds {
		i := slices.IndexFunc(news, func(now *cf.Field) bool {
			if old.Descriptor != now.Descriptor || old.Value != now.Value || old.Generics != now.Generics {
				return false
			} else if old.Is(cf.Static) && old.Class.Name != now.Class.Name {
				return old.Name == now.Name && now.Is(cf.Static) && !isNarrower(now.Access, old.Access) &&
					(old.Value != "" || c.takeInitialValues(old, now))
			}
			// Serialisation and the readers of beans go by the names of fields.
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

// takeInitialValues reports whether two static final fields get equal values, whenever their classes are
// initialised. If so, it takes that code out of both initialisers, of which the rest is then compared.
func (c *comparison) takeInitialValues(old, now *cf.Field) bool {
	var texts [2]strings.Builder
	var codes [2][]cf.Instruction
	for i, t := range []*tree{c.old, c.now} {
		f := []*cf.Field{old, now}[i]
		if codes[i] = t.initialValue(f); codes[i] == nil || t.isLoud(f.Class.Name) ||
			t.other.own[f.Class.Name] != nil && t.other.isLoud(f.Class.Name) {
			return false
		}
		linker{tree: t, comparison: c}.spell(&cf.Method{Code: codes[i][:len(codes[i])-1]}, &texts[i], 0)
	}
	if texts[0].String() != texts[1].String() {
		return false
	}
	clear(codes[0])
	clear(codes[1])
	return true
}

// initialValue returns the instructions that make a final field's value and set it. It is nil unless they always
// run, use nothing of the product, and are all that the class's initialiser has to do with the field.
func (t *tree) initialValue(f *cf.Field) (code []cf.Instruction) {
	m, start, skipsTo := initialiser(f.Class), 0, 0
	for i, in := range m.Code {
		isOwn := in.UsesField() && t.Field(in.Ref) == f
		if call := in.Call(); isOwn && (in.Op == cf.GetStatic || code != nil || skipsTo > start) ||
			call != nil && t.isInProduct(call.Ref.Class) {
			return nil
		} else if isOwn {
			code = m.Code[start : i+1]
		}
		if skipsTo = slices.Max(append([]int{skipsTo}, in.Targets...)); in.Op == cf.PutStatic || in.Op == cf.Nop {
			start = i + 1
		}
	}
	if code == nil || !f.Is(cf.Final) || len(m.Handlers) > 0 {
		return nil
	}
	for _, in := range code[:len(code)-1] {
		if in.Op == cf.Load || in.Op == cf.Store || in.Op == cf.Increment || t.isInProduct(in.Ref.Class) ||
			flow.LooksAtCaller(in.Ref) {
			return nil
		}
	}
	return code
}
