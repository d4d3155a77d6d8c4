package pattern

import (
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Covers reports whether every message of narrower matches t. It may miss that,
// but is never wrong when it says so.
func (t *Template) Covers(narrower *Template) bool {
	return t.text == narrower.text || t.freeform == nil && narrower.freeform == nil && covers(t.tokens(), narrower.tokens())
}

func covers(wide, narrow []token) bool {
	starts := align(wide, narrow)
	for i := 0; starts != nil && i < len(wide); i++ {
		if !wide[i].covers(narrow[starts[i]:starts[i+1]]) {
			return false
		}
	}
	return starts != nil
}

// covers looks at what align does not: the texts and the forms of values.
func (t *token) covers(taken []token) bool {
	switch first := &taken[0]; {
	case t.route != nil:
		return matchRoute(t.route.route, []byte(first.text), nil)
	case t.text != "":
		return t.text == first.text && first.route == nil
	case t.class&classWord == 0 && slices.ContainsFunc(taken, func(t token) bool { return ascii.All(t.text, ascii.IsDigit) }):
		return false // a number that is spelt out may be a status code, and so a word
	default:
		return t.many() || t.required()&^first.forms == 0
	}
}

// required gives the form that a token made by Template.tokens asks of a value.
func (t *token) required() form {
	if t.slot != nil {
		return t.slot.forms
	}
	return t.forms & -t.forms
}

// tokens gives each value the forms that all the values of its slot have.
func (t *Template) tokens() []token {
	var tokens []token
	var s scanner
	for _, p := range t.pieces {
		switch {
		case p.slot == nil:
			s.read([]byte(p.literal))
			slots := make([]filler, len(s.values))
			for i, v := range s.values {
				slots[i] = filler{v.forms, string(s.text(v))}
			}
			tokens = append(tokens, newDraft(0, string(s.shape), slots).tokens...)
		case p.slot.route != nil:
			tokens = append(tokens, token{filler: filler{formPath, examplePath(p.slot.route)}, class: classValue, route: p.slot})
		case p.slot.isValue():
			tokens = append(tokens, token{filler: filler{forms: impliedForms(p.slot.forms)}, class: classValue})
		default:
			tokens = append(tokens, token{filler: filler{forms: p.slot.forms}, class: p.slot.accepts, slot: p.slot})
		}
	}
	return tokens
}

// impliedForms adds the forms that come with one. They all follow it in the order of forms.
func impliedForms(f form) form {
	switch f {
	case formIP:
		return f | formHost | formVersion | formID | formToken
	case formUUID, formDate, formVersion, formRatio:
		return f | formID | formToken
	case formHex, formEmail, formHost, formFile, formID:
		return f | formToken
	}
	return f
}
