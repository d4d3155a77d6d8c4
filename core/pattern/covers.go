package pattern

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
