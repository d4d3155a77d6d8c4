package pattern

import (
	"bytes"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/redact"
)

type span struct{ start, end int }

// secretSpans gives the stretches of s that redaction hides, in order.
func secretSpans(s string) []span {
	hidden := redact.Text(s)
	if hidden == s {
		return nil
	}
	kept := strings.Split(hidden, redact.Mask)
	last := len(kept) - 1
	at, end := len(kept[0]), len(s)-len(kept[last])
	if last == 0 || at > end || !strings.HasPrefix(s, kept[0]) || !strings.HasSuffix(s, kept[last]) {
		return []span{{0, len(s)}}
	}
	var spans []span
	for _, between := range kept[1:last] {
		if length := strings.Index(s[min(at+1, end):end], between) + 1; length > 0 && at < end {
			spans = append(spans, span{at, at + length})
			at += length + len(between)
		}
	}
	return append(spans, span{at, end})
}

// hideSpans gives a stretch of s with a mask for each secret in it.
func hideSpans(s string, within span, secrets []span) string {
	var out strings.Builder
	at := within.start
	for _, secret := range secrets {
		if secret.start < within.end && secret.end > at {
			out.WriteString(s[at:max(at, secret.start)] + redact.Mask)
			at = min(secret.end, within.end)
		}
	}
	return out.String() + s[at:within.end]
}

// leadsToSecret reports a value that would hide from redaction that a secret
// follows: the key of one, or a path whose query runs on into one.
func leadsToSecret(s []byte, start, end int) bool {
	next := ascii.At(s, skip(s, end, blank))
	if next != '=' && next != ':' && (end == len(s) || is(s, end, blank)) {
		return false
	}
	key := s[start:end]
	if at := bytes.LastIndexByte(key, '='); at >= 0 {
		key = key[:at]
	} else if strings.IndexByte(`=:"'\]>`, next) < 0 {
		return false
	}
	key = key[max(skipBack(key, len(key), wordChar|dash), len(key)-maxSecretKey):]
	return skip(key, 0, hexDigit|dash) < len(key) && redact.SecretKey(string(key))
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
			tokens := withoutSecrets(d.tokens, printed)
			if tokens != nil && (pass == maxPasses || !l.adopt(tokens, nil)) {
				d.hidden = printed
			}
			if tokens == nil && printed {
				text := d.template().text
				d.hidden = redact.Text(text) != text
			}
		}
		pending = l.drafts[before:]
	}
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
func withoutSecrets(tokens []token, printed bool) []token {
	var text strings.Builder
	ends := make([]int, len(tokens))
	for i := range tokens {
		text.WriteString(tokens[i].example(printed))
		ends[i] = text.Len()
	}
	secrets := secretSpans(text.String())
	if secrets == nil {
		return nil
	}
	var out []token
	for i := 0; i < len(tokens); {
		if len(secrets) == 0 || ends[i] <= secrets[0].start {
			out, i = append(out, tokens[i]), i+1
			continue
		}
		var seen class
		for ; i < len(tokens) && (len(secrets) > 0 && ends[i] > secrets[0].start || tokenGoesOn(neutralShape(tokens[i:min(len(tokens), i+2)]), 0)); i++ {
			seen |= tokens[i].class
			for len(secrets) > 0 && secrets[0].end <= ends[i] {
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
