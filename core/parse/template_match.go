package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// matcher holds one attempt to match a line against a template.
type matcher struct {
	*template
	parser *Parser
	text   []byte
	values []value
	// retries bounds the work on a line that nearly matches in many ways.
	retries int
}

// scannedTime is the last time that was looked for in the current line, which many templates do at one place.
type scannedTime struct {
	start, length int
	time          int64
	assumed       Assumption
}

// from matches the steps from i on against the text from at on.
func (m *matcher) from(i, at int) bool {
	for ; i < len(m.steps); i++ {
		s, end := &m.steps[i], -1
		switch s.kind {
		case literalStep:
			if ascii.HasAt(m.text, at, s.literal) {
				end = at + len(s.literal)
			}
		case blanksStep:
			if end = blanksEnd(m.text, at); end == at && (at < len(m.text) || !m.onlyTextAfter(i)) || s.wide && end == at+1 {
				end = -1
			}
		case optionalStep:
			if m.from(i+1, at) {
				return true
			}
			for _, inside := range m.steps[i:s.skip] {
				m.set(&inside, 0, 0)
			}
			i, end = s.skip-1, at
			if m.retries++; m.retries > maxRetries {
				return false
			}
		case wordStep, textStep, tagsStep:
			return m.open(i, at)
		default:
			if end = m.typedEnd(s.kind, at); end >= 0 {
				m.set(s, at, end)
			}
		}
		if end < 0 {
			return false
		}
		at = end
	}
	return at == len(m.text)
}

// onlyTextAfter reports whether the template ends with one text field after step i. A line with
// an empty message has lost the blank before it.
func (m *matcher) onlyTextAfter(i int) bool {
	return i+2 == len(m.steps) && m.steps[i+1].kind == textStep
}

// open matches a field that only the next step can end: at the first place from which the rest matches.
func (m *matcher) open(i, at int) bool {
	s, limit := &m.steps[i], len(m.text)
	if s.kind == wordStep {
		limit = ascii.Skip(m.text, at, func(c byte) bool { return c > ' ' })
	}
	if s.kind == tagsStep {
		limit = m.tagsEnd(at)
	}
	if i+1 == len(m.steps) {
		m.set(s, at, limit)
		return limit == len(m.text) && (limit > at || s.kind == textStep)
	}
	for end := at; end <= limit; end++ {
		if end = m.nextStop(i+1, end, limit); end < 0 {
			return false
		}
		if m.from(i+1, end) {
			m.set(s, at, end)
			return true
		}
		if m.retries++; m.retries > maxRetries {
			return false
		}
	}
	return false
}

// tagsEnd finds the first word that is a level, or letters and a colon, as in "nginx[7]:" or "failed:".
func (m *matcher) tagsEnd(at int) int {
	text := m.text[:min(len(m.text), at+maxGroup)]
	for at < len(text) {
		end := ascii.NextBlank(text, at)
		if word := text[at:end]; m.parser.words.rank(bytes.Trim(word, "[]<>:")) > 0 || ascii.IsLetter(text[at]) && text[end-1] == ':' {
			break
		}
		at = blanksEnd(text, end)
	}
	return at
}

// nextStop finds the first offset from at to limit at which step i may match, or gives -1.
func (m *matcher) nextStop(i, at, limit int) int {
	if i == len(m.steps) {
		return limit
	}
	switch s := &m.steps[i]; s.kind {
	case literalStep:
		if found := bytes.Index(m.text[at:min(len(m.text), limit+len(s.literal))], []byte(s.literal)); found >= 0 {
			return at + found
		}
		return -1
	case blanksStep:
		return ascii.NextBlank(m.text[:limit], at)
	case optionalStep:
		with, without := m.nextStop(i+1, at, limit), m.nextStop(s.skip, at, limit)
		if with < 0 || without >= 0 && without < with {
			return without
		}
		return with
	default:
		return at
	}
}

// typedEnd gives the end of a value whose type tells where it ends, or -1.
func (m *matcher) typedEnd(kind stepKind, at int) int {
	text, end := m.text, at
	switch kind {
	case quotedStep, requestStep:
		end, _ = stringEnd(text, at)
		return end
	case jsonStep:
		if end = len(text); !opensObject(text[at:]) {
			return -1
		}
	case letterStep:
		if end++; at == len(text) || m.definition.levelOf(text[at:end]) == 0 && initialRank(text[at]) == 0 {
			return -1
		}
	case timeStep:
		if m.definition.timeLayout != "" {
			return m.definition.timeEnd(text, at)
		}
		seen := &m.parser.scanned
		if seen.start != at {
			m.parser.clock.Assumed = 0
			seen.time, seen.length = m.parser.clock.Scan(text[at:])
			seen.start, seen.assumed = at, m.parser.clock.Assumed
		}
		if end += seen.length; seen.length == 0 {
			end = ascii.Skip(text, at, func(c byte) bool { return ascii.IsDigit(c) || c == '.' })
			if _, ok := Epoch(text[at:end]); !ok {
				return -1
			}
		}
	case idStep:
		if end = nameChars.end(text, at); !bytes.ContainsAny(text[at:end], "0123456789") {
			return -1
		}
	case levelStep:
		if end = ascii.Skip(text, at, ascii.IsAlnum); end == at { // a mark, such as "#" or "**"
			end = ascii.Skip(text, at, func(c byte) bool { return c == text[at] })
		}
		if m.definition.levelOf(text[at:end]) == 0 && m.parser.words.headerRank(text[at:end]) == 0 {
			return -1
		}
	default:
		if ascii.At(text, at) == '-' || ascii.At(text, at) == '+' {
			end++
		}
		digits := end
		if end = digitsEnd(text, end); (kind == numberStep || kind == decimalStep) && ascii.At(text, end) == '.' {
			end = digitsEnd(text, end+1)
		} else if kind == decimalStep {
			return -1
		}
		if kind == statusStep && end-digits != 3 && end-digits > 1 {
			return -1
		}
	}
	if end == at {
		return -1
	}
	return end
}

// set fills a step's value. Nothing, or a lone dash, is no value.
func (m *matcher) set(s *step, start, end int) {
	if s.field < 0 {
		return
	}
	put := func(field, start, end int) {
		if m.values[field] = (value{start: int32(start), end: int32(end), kind: word}); start == end || end == start+1 && m.text[start] == '-' && s.kind != levelStep {
			m.values[field].kind = absent
		}
	}
	if put(s.field, start, end); s.kind != requestStep {
		return
	}
	request := m.text[:end]
	if verb := ascii.Skip(request, start, ascii.IsUpper); ascii.At(request, verb) == ' ' {
		put(s.field+1, start, verb)
		put(s.field+2, verb+1, ascii.Skip(request, verb+1, func(c byte) bool { return c != ' ' && c != '?' }))
	} else {
		put(s.field+1, 0, 0)
		put(s.field+2, 0, 0)
	}
	m.values[s.field].plays = true // it is the message
}
