package pattern

import (
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Covers reports whether every message of narrower matches t. It may miss that,
// but is never wrong when it says so.
func (t *Template) Covers(narrower *Template) bool {
	if t.text == narrower.text {
		return true
	}
	if t.freeform != nil || narrower.freeform != nil {
		return false
	}
	wide, narrow := t.tokens(), narrower.tokens()
	starts := align(wide, narrow)
	for i := 0; starts != nil && i < len(wide); i++ {
		w, n := &wide[i], &narrow[starts[i]]
		// A number that is spelt out may be a status code, and so a word.
		if w.text == "" && w.class&classWord == 0 && slices.ContainsFunc(narrow[starts[i]:starts[i+1]], func(t token) bool { return ascii.All(t.text, ascii.IsDigit) }) {
			return false
		}
		if w.text != "" && w.text != n.text || w.text == "" && !w.many() && w.required()&^n.forms != 0 {
			return false
		}
	}
	return starts != nil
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
			s.read([]byte(p.literal), true)
			slots := make([]filler, len(s.values))
			for i, v := range s.values {
				slots[i] = filler{v.forms, string(s.text(v))}
			}
			tokens = append(tokens, newDraft(0, string(s.shape), slots).tokens...)
		case p.slot.route != nil:
			// Only the same route is sure to take its paths. No value is spelt like this expression.
			tokens = append(tokens, token{filler: filler{formPath, " " + p.slot.expr}, class: classValue})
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
