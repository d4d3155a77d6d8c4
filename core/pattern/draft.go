package pattern

import (
	"slices"
	"strings"
)

// token is a word, a value, one other character, or a slot that takes words.
type token struct {
	// text is empty for a slot and for a value that varies.
	filler
	class class
	slot  *slotType
	// unfamiliar marks a slot that stands for the words of a collapsed family.
	unfamiliar bool
}

func slotToken(slot *slotType) token {
	return token{filler: filler{forms: formToken}, class: slot.accepts, slot: slot}
}

func (t *token) many() bool { return t.slot != nil && t.slot.many }

func (t *token) isWord() bool { return t.class == classWord && t.slot == nil }

// key is equal for tokens that stand for the same texts. Values are all alike.
func (t *token) key() string {
	switch {
	case t.slot == nil && t.class == classValue:
		return "\xff"
	case t.slot == nil:
		return t.text
	case t.many():
		return t.slot.name + "\xfe"
	}
	return "\xfd"
}

// wordForms describes a word as a filler of a slot.
func wordForms[S text](word S) form {
	switch {
	case !wordAt(word, 0):
		return formTerm
	case passesForID(word):
		return formTerm | formToken | formID
	}
	return formTerm | formToken
}

// draft is a template in the making.
type draft struct {
	tokens []token
	// shapes are the indices of the shapes that it stands for.
	shapes []int
	// hidden drafts count as overflow. They stay, so that no template takes their messages.
	hidden bool
	// merged is set once another draft has taken its place.
	merged bool
}

func newDraft(index int, shape string, slots []filler) *draft {
	d := &draft{shapes: []int{index}, tokens: make([]token, 0, len(shape)/3+1)}
	for at := 0; at < len(shape); {
		end, kind := nextToken(shape, at)
		t := token{filler: filler{text: shape[at:end]}, class: kind}
		switch {
		case kind == classWord:
			t.forms = wordForms(t.text)
		case kind == classValue:
			t.filler, slots = slots[0], slots[1:]
		case shape[at] == restMark:
			t = slotToken(&textSlot)
		case shape[at] == wordMark:
			if t.filler, t.class, slots = slots[0], classWord, slots[1:]; t.text == "" {
				t.slot, t.unfamiliar, d.hidden = &nameSlot, true, true
			}
		}
		d.tokens, at = append(d.tokens, t), end
	}
	return d
}

func hasSlot(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.slot != nil })
}

func countWords(tokens []token) (words int) {
	for i := range tokens {
		if tokens[i].isWord() {
			words++
		}
	}
	return words
}

func (d *draft) template() *Template { return newTemplate(d.pieces()) }

func (d *draft) pieces() []piece {
	var pieces []piece
	var literal strings.Builder
	for i, t := range d.tokens {
		if t.text != "" {
			literal.WriteString(t.text)
			continue
		}
		if literal.Len() > 0 {
			pieces = append(pieces, piece{literal: literal.String()})
			literal.Reset()
		}
		slot := t.slot
		switch {
		case slot == &nameSlot && t.forms&formToken == 0:
			slot = &anySlot
		case slot != nil:
		case t.forms&formNumber != 0 && introducesPort(d.tokens[:i]):
			slot = &portSlot
		default:
			slot = slotFor(t.forms)
		}
		pieces = append(pieces, piece{slot: slot})
	}
	if literal.Len() > 0 {
		pieces = append(pieces, piece{literal: literal.String()})
	}
	return pieces
}

func introducesPort(before []token) bool {
	n := len(before)
	if n >= 2 && before[n-1].text == ":" && (before[n-2].forms&formHost != 0 || before[n-2].text == "localhost") {
		return true
	}
	word, _ := introduction(before)
	return equalsFold(lastPart(word), "port")
}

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
