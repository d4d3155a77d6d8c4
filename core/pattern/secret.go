package pattern

import (
	"bytes"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/redact"
)

// leadsToSecret reports a value that would hide from redaction that a secret
// follows: the key of one, or a path whose query runs on into one.
func leadsToSecret(s []byte, start, end int) bool {
	key := keyIn(s, start, end)
	return key != nil && redact.MayBeSecretKey(string(key))
}

// keyIn gives the end of the last name in s[start:end] if a value follows that, and else nil.
func keyIn(s []byte, start, end int) []byte {
	next := ascii.At(s, skip(s, end, blank))
	if next != '=' && next != ':' && (end == len(s) || is(s, end, blank)) {
		return nil
	}
	key := s[start:end]
	if at := bytes.LastIndexByte(key, '='); at >= 0 {
		key = key[:at]
	} else if strings.IndexByte(`=:"'\]>`, next) < 0 {
		return nil
	}
	key = key[max(skipBack(key, len(key), wordChar|dash), len(key)-maxSecretKey):]
	if skip(key, 0, hexDigit|dash) == len(key) {
		return nil
	}
	return key
}

// hideSecrets puts slots where redaction would change a template, which would
// then no longer find its events. Before learning it looks at what a draft's
// messages may hold; at the end, at the template as it is printed.
func (l *learner) hideSecrets(printed bool) {
	const maxPasses = 4
	pending := l.current()
	for pass := 0; len(pending) > 0; pass++ {
		before := len(l.drafts)
		for _, d := range pending {
			if d.merged {
				continue
			}
			blurAfterKeys(d.tokens)
			tokens := d.withoutSecrets(printed)
			if tokens != nil && (pass == maxPasses || !l.adopt(tokens, nil)) {
				d.hidden = printed
			}
			if tokens == nil && printed {
				text := d.template().text
				d.hidden = redact.Text(text) != text || d.spellsKeyLine()
			}
		}
		pending = l.drafts[before:]
	}
}

// spellsKeyLine reports a draft whose words are pieces of a line of a private key. Its + and / cut it up.
func (d *draft) spellsKeyLine() bool {
	var line strings.Builder
	examples, spelt := d.examples, false
	for _, t := range d.tokens {
		text := t.text
		if t.class == classValue && len(examples) > 0 {
			text, examples = examples[0], examples[1:]
		}
		if t.class == classSpace {
			return false
		}
		line.WriteString(text)
		spelt = spelt || t.text != "" && t.class != classPunctuation
	}
	whole := strings.Repeat("A", line.Len()%2) + line.String() // a key's line has an even length, but long examples are cut
	return spelt && whole != redact.Mask && redact.InMessage(whole).String() == redact.Mask
}

// blurAfterKeys handles a value after a slot that only at times holds the key of
// a secret. It needs no slot of its own, as long as its text is not shown.
func blurAfterKeys(tokens []token) {
	for i := 0; i+2 < len(tokens); i++ {
		key, value := &tokens[i], &tokens[i+2]
		alone := i+3 == len(tokens) || tokens[i+3].class == classSpace
		if key.class == classValue && key.text == "" && key.forms&formPublic == 0 && oneOf("=|:", tokens[i+1].text) && value.class == classValue && alone {
			key.forms |= formPublic
			value.filler = filler{forms: value.forms &^ formTerm}
		}
	}
}

// withoutSecrets gives the tokens with a slot for each secret, or nil if there is none.
func (d *draft) withoutSecrets(printed bool) []token {
	var text strings.Builder
	tokens, examples := d.tokens, d.examples
	ends := make([]int, len(tokens))
	for i := range tokens {
		example := tokens[i].example(printed)
		if len(examples) > 0 && tokens[i].class == classValue {
			if !printed && examples[0] != "" && (tokens[i].forms&formPublic != 0 || redact.SecretKey(examples[0])) {
				example = examples[0]
			}
			examples = examples[1:]
		}
		text.WriteString(example)
		ends[i] = text.Len()
	}
	// A secret within a value, such as the password of a URL, is in a slot already.
	secrets := slices.DeleteFunc(redact.Find(text.String()), func(secret redact.Range) bool {
		i, _ := slices.BinarySearch(ends, secret.Start+1)
		startsToken := secret.Start == 0 || i > 0 && secret.Start == ends[i-1]
		return tokens[i].text == "" && tokens[i].forms&formPublic != 0 && secret.End <= ends[i] && !startsToken
	})
	if len(secrets) == 0 {
		return nil
	}
	var out []token
	for i := 0; i < len(tokens); {
		if len(secrets) == 0 || ends[i] <= secrets[0].Start {
			out, i = append(out, tokens[i]), i+1
			continue
		}
		var seen class
		for ; i < len(tokens) && (len(secrets) > 0 && ends[i] > secrets[0].Start || tokenGoesOn(neutralShape(tokens[i:min(len(tokens), i+2)]), 0)); i++ {
			seen |= tokens[i].class
			for len(secrets) > 0 && secrets[0].End <= ends[i] {
				secrets = secrets[1:]
			}
		}
		slot := &secretSlot
		if seen&^slot.accepts != 0 {
			slot = &textSlot
		}
		out = append(out, slotToken(slot))
	}
	return out
}

// example gives text that redaction treats as it would the token.
func (t *token) example(printed bool) string {
	switch {
	case t.class == classNewline && printed:
		return quote(t.text, false)
	case t.text != "":
		return t.text
	case t.slot != nil:
		return "<*>"
	case t.forms&formPublic == 0 && t.forms&formToken != 0:
		return "password"
	case t.forms&formPublic == 0:
		return "/?password=<*>"
	case printed:
		return "<*>"
	case t.forms&formNumber != 0:
		return "1"
	case t.forms&(formPath|formURL) != 0:
		return "/x1"
	}
	return "x1x1x1x1x1x1"
}
