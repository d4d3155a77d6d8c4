package pattern

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// token is a word, a value, one other character, or a slot that takes words.
type token struct {
	// text is empty for a slot and for a value that varies.
	filler
	class class
	slot  *slotType
	// route is set for one in a finished template. text is then an example of its paths.
	route *slotType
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
func wordForms[S ascii.Text](word S) form {
	switch {
	case !wordAt(word, 0):
		return formTerm | formPublic
	case is(word, 0, digit) && skip(word, 0, digit) == len(word):
		return formTerm | formPublic | formToken | formNumber
	case passesForID(word):
		return formTerm | formPublic | formToken | formID
	}
	return formTerm | formPublic | formToken
}

// draft is a template in the making.
type draft struct {
	tokens []token
	// shapes are the indices of the shapes that it stands for.
	shapes []int
	// examples holds a text for each value, in the draft of a single shape.
	examples []string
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
		case slot == &nameSlot && t.forms&formNumber != 0:
			slot = &numberSlot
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
