package redact

import (
	"iter"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

func isSpace(c byte) bool     { return ascii.IsBlank(c) || c == '\n' || c == '\r' }
func isQuote(c byte) bool     { return c == '"' || c == '\'' || c == '`' }
func isBackslash(c byte) bool { return c == '\\' }
func isQuoting(c byte) bool   { return isQuote(c) || c == '\\' }
func isDashed(c byte) bool    { return ascii.IsWord(c) || c == '-' }
func isName(c byte) bool      { return isDashed(c) || c == '.' }
func isEncoded(c byte) bool {
	return isName(c) || c == '+' || c == '/' || c == '=' || c == '~' || c == '%'
}

func among(c byte, marks string) bool { return strings.IndexByte(marks, c) >= 0 }

// near cuts s where a rule that starts from s[at] must stop looking.
func near(s string, at int) string { return s[:min(len(s), at+reach)] }

// nameBefore gives the start of the name that ends at end.
func nameBefore(s string, end int) int {
	floor := max(0, end-longestKey)
	return floor + ascii.SkipBack(s[floor:], end-floor, isName)
}

// wordSet holds words in lower case.
type wordSet struct {
	words map[string]bool
	// lengths has a bit for each length of the words with a first letter. It spares most look-ups.
	lengths [32]uint32
}

func setOf(words string) *wordSet {
	set := &wordSet{words: map[string]bool{}}
	for word := range strings.FieldsSeq(words) {
		set.words[word] = true
		set.lengths[word[0]%32] |= 1 << len(word)
	}
	return set
}

// has ignores letter case.
func (set *wordSet) has(word string) bool {
	if word == "" || set.lengths[word[0]%32]&(1<<len(word)) == 0 {
		return false
	}
	var lower [32]byte
	for i := range len(word) {
		lower[i] = ascii.Lower(word[i])
	}
	return set.words[string(lower[:len(word)])]
}

// lastWord cuts the last run of letters from a name: Key from apiKey, API_Key2 and APIKey.
func lastWord(name string) (rest, word string) {
	end := ascii.SkipBack(name, len(name), func(c byte) bool { return !ascii.IsLetter(c) })
	start := ascii.SkipBack(name, end, ascii.IsLower)
	if start == end {
		start = ascii.SkipBack(name, end, ascii.IsUpper)
	} else if ascii.IsUpper(ascii.At(name, start-1)) {
		start--
	}
	return name[:start], name[start:end]
}

// wordsOf yields the words of a name, last first.
func wordsOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, word := lastWord(name); word != "" && yield(word); {
			rest, word = lastWord(rest)
		}
	}
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && ascii.EqualFold(s[len(s)-len(suffix):], suffix)
}

// plainWord reports whether s is written like a word: token, Token or TOKEN.
func plainWord(s string) bool {
	const longest = 15
	return s != "" && len(s) <= longest && ascii.IsLetter(s[0]) && (ascii.Skip(s, 1, ascii.IsLower) == len(s) || ascii.All(s, ascii.IsUpper))
}

// madeOfWords reports text such as invalid_grant, net/http or NoSuchKey.
func madeOfWords(s string) bool {
	return ascii.IsLetter(ascii.At(s, 0)) && ascii.All(s, func(c byte) bool { return ascii.IsLetter(c) || among(c, "._-/$:'") }) && !mixesCase(s)
}

// shortWords are the parts of names in code that cannot be told from random letters.
var shortWords = setOf("a an as at be by db do id if in io is no of ok on or to up api aws dns eof grpc http https iam json jwk jwks jwt kms ldap rpc sql ssl sts tcp tls url xml")

// mixesCase reports letters in both cases that do not read as camelCase: some
// part of them is too short for a word, or cannot be pronounced.
func mixesCase(s string) bool {
	for at := 0; at < len(s); at++ {
		end := ascii.Skip(s, at, ascii.IsLetter)
		if run := s[at:end]; len(run) > 1 && !ascii.All(run[1:], ascii.IsLower) && !ascii.All(run, ascii.IsUpper) {
			for word := range wordsOf(run) {
				if !pronounceable(word) && !shortWords.has(word) {
					return true
				}
			}
		}
		at = end
	}
	return false
}

func pronounceable(word string) bool {
	consonants := 0
	for i := range len(word) {
		if consonants++; among(ascii.Lower(word[i]), "aeiouy") {
			consonants = 0
		} else if consonants > min(4, len(word)-1) {
			return false
		}
	}
	return len(word) >= 3 && !ascii.IsUpper(word[1])
}

// random reports whether s has a run of at least n letters and digits that is
// no word: it has some of each, or letters in both cases at random.
func random(s string, n int) bool {
	for at := 0; at < len(s); at++ {
		end := ascii.Skip(s, at, ascii.IsAlnum)
		run := s[at:end]
		if len(run) >= n && !ascii.All(run, ascii.IsDigit) && (!ascii.All(run, ascii.IsLetter) || mixesCase(run)) {
			return true
		}
		at = end
	}
	return false
}

// scrambled is surer than random: s has letters in both cases, and less of it reads
// as words than of a name in code, or it changes case and to digits more often.
func scrambled(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		if a, b := s[i-1], s[i]; ascii.IsLower(a) && ascii.IsUpper(b) || ascii.IsAlnum(a) && ascii.IsAlnum(b) && ascii.IsDigit(a) != ascii.IsDigit(b) {
			changes++
		}
	}
	if changes*10 < len(s) || inOneCase(s) {
		return false
	}
	inWords := 0
	for word := range wordsOf(s) {
		if len(word) > 3 && pronounceable(word) {
			inWords += len(word)
		}
	}
	return (inWords*5 < len(s)*3 || changes*3 > len(s)) && !isErrorName(s)
}

func inOneCase(s string) bool {
	return ascii.All(s, func(c byte) bool { return !ascii.IsUpper(c) }) || ascii.All(s, func(c byte) bool { return !ascii.IsLower(c) })
}
