package redact

import (
	"cmp"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// The functions of this file find where a value ends. A secret that is hidden
// in part looks safe and is not, so in doubt they take more.

// quotedEnd gives the end of the text that starts at s[start], after its opening
// quote. In JSON that is nested in a string, the quotes come with backslashes.
func quotedEnd(s string, start int) int {
	quote := s[start-1]
	backslashes := start - 1 - ascii.SkipBack(s, start-1, isBackslash)
	run := 0
	for at := start; at < len(s); at++ {
		switch {
		case s[at] == '\\':
			run++
			continue
		case s[at] != quote || run%(2*backslashes+2) != backslashes:
		case quote == '\'' && ascii.At(s, at+1) == quote && at > start:
			at++ // SQL doubles a quote
		default:
			return at - backslashes
		}
		run = 0
	}
	return len(s)
}

// bracketEnd returns the end of the list or object that opens at s[start].
func bracketEnd(s string, start int) int {
	depth := 0
	for at := start; at < len(s); at++ {
		switch s[at] {
		case '"':
			at = ascii.Skip(s, quotedEnd(s, at+1), isBackslash)
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(s)
}

// bareEnd returns the end of an unquoted value. A password may hold any
// punctuation, so that ends it only in front of the next pair or the next space.
func bareEnd(s string, start int) int {
	end := start
	for ; end < len(s) && !isSpace(s[end]); end++ {
		c := s[end]
		if among(c, "&,;|") && startsPair(s, end+1) || c == '"' && among(ascii.At(s, end+1), ",}]") || c == '<' && ascii.At(s, end+1) == '/' {
			break
		}
	}
	for end > start && among(s[end-1], `,;:.)]}"'\`) && !ascii.HasSuffix(s[start:end], Mask) {
		end--
	}
	return end
}

// startsPair reports whether name= or "name": stands at s[at].
func startsPair(s string, at int) bool {
	s = near(s, at)
	if ascii.At(s, at) == '"' {
		return ascii.HasAt(s, ascii.Skip(s, at+1, isName), `":`)
	}
	end := ascii.Skip(s, at, isName)
	return end > at && ascii.At(s, end) == '=' && ascii.At(s, end+1) != '=' && ascii.At(s, end+1) > ' '
}

// phraseEnd gives the end of what valueAt found at s[start], with the other words of an unquoted password.
func phraseEnd(s string, found Range, start int, kind keyKind) int {
	if kind != keyPassword || found.Start != start || found.End == start {
		return found.End
	}
	return wordsEnd(s, found.End)
}

// wordsEnd extends an unquoted password whose first word ends at s[end] over
// its other words: up to the next punctuation, pair, flag or line. It stays one
// word where a sentence or a command goes on, as in "password=x was rejected",
// unless a semicolon then ends it, as in a connection string.
func wordsEnd(s string, end int) int {
	s = near(s, end)
	first, goesOn := end, false
	for ascii.At(s, end) == ' ' {
		start := end + 1
		next := bareEnd(s, start)
		word := s[start:next]
		if word == "" || startsPair(s, start) || among(word[0], `-([{<|&>/"'`) || placeholder(word) || endsKey(word) || ascii.At(s, next) == ':' {
			break
		}
		if end == first {
			goesOn = sentenceWord(word) || isCommand(word) || ascii.HasSuffix(word, "ed") && plainWord(word) && !random(s[next:bareEnd(s, min(len(s), next+1))], shortestPassword)
		}
		end = next
	}
	if goesOn && (ascii.At(s, end) != ';' || ascii.At(s, end+1) == ' ') {
		return first
	}
	return end
}

// below finds a YAML value on the lines below its key, whose own line goes on at
// s[start]: those up to the next key after | or >, and otherwise one word below a
// key that opens its line. It does not go by indentation, which patterns drop.
func below(s string, key, start int) (found Range) {
	margin := ascii.SkipBack(s, key, ascii.IsBlank)
	end := start
	if among(ascii.At(s, end), "|>") {
		end = ascii.Skip(near(s, end), end+1, func(c byte) bool { return c == '-' || c == '+' })
	}
	isBlock := end > start
	for (isBlock || found.End == 0 && (margin == 0 || s[margin-1] == '\n')) && ascii.At(s, end) == '\n' {
		text := ascii.Skip(s, end+1, ascii.IsBlank)
		end = ascii.Skip(s, text, func(c byte) bool { return c != '\n' && (isBlock || c != ' ') })
		if end == text || ascii.At(s, end) == ' ' || ascii.At(s, ascii.Skip(s, text, isName)) == ':' {
			break
		}
		found = Range{cmp.Or(found.Start, text), end}
	}
	return found
}

// endsKey reports a word such as Port:5432 or user="", with which the next field starts.
func endsKey(word string) bool {
	name := ascii.Skip(word, 0, isName)
	return name > 0 && among(ascii.At(word, name), ":=")
}

// cookiesEnd gives the end of the list of cookies that starts at s[start].
func cookiesEnd(s string, start int) int {
	end := bareEnd(s, start)
	for {
		if ascii.At(s, end) == '"' && strings.Count(s[max(start, end-reach):end], `="`) > 0 {
			end++ // the end of a quoted value
		}
		rest := near(s, end)[end:]
		semicolon := strings.IndexAny(rest, ";\n")
		if semicolon < 0 || rest[semicolon] == '\n' {
			return end
		}
		next := ascii.Skip(s, end+semicolon+1, ascii.IsBlank)
		name := ascii.Skip(near(s, next), next, func(c byte) bool { return c > ' ' && !among(c, `=;,"'`) })
		if name == next || !among(ascii.At(s, name), "=;") {
			return end
		}
		end = max(name, bareEnd(s, next))
	}
}
