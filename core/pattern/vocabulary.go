package pattern

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/ascii"
)

// vocabularyText lists words from which English log messages are built. Where
// such words differ, the messages differ; other words may be names.
//
//go:embed vocabulary.txt
var vocabularyText string

// alarmingWords say that something went wrong, so no slot should swallow them.
const alarmingWords = "fail failed failing fails failure error errors fatal panic denied refused rejected invalid timeout timed crash crashed corrupt corrupted"

var vocabulary = sync.OnceValue(func() map[string]bool {
	alarming := map[string]bool{}
	for word := range strings.FieldsSeq(vocabularyText) {
		alarming[word] = false
	}
	for word := range strings.FieldsSeq(alarmingWords) {
		alarming[word] = true
	}
	return alarming
})

const longestCommon = 20

// lowerCase gives nothing for a word that has more than ASCII letters.
func lowerCase[S ascii.Text](buffer *[longestCommon]byte, word S) []byte {
	if len(word) > len(buffer) || skip(word, 0, letter) < len(word) {
		return nil
	}
	for i := range len(word) {
		buffer[i] = word[i] | 0x20
	}
	return buffer[:len(word)]
}

func isAlarming(word string) bool {
	var buffer [longestCommon]byte
	return vocabulary()[string(lowerCase(&buffer, word))]
}

// reportsTrouble reports a word after which a colon leads to a cause.
func reportsTrouble(word string) bool {
	return isAlarming(word) || isException(word) ||
		equalsFold(word, "err|exception|cannot|can|couldn|could|unable|retry|retrying|panicked|aborted|warning|unexpected|lost|giving")
}

// isErrorCode reports a name such as ECONNRESET, ERR_TLS or EOF.
func isErrorCode(word string) bool {
	return len(word) >= 3 && word[0] == 'E' && !isCommon(word) && ascii.All(word, func(c byte) bool { return ascii.IsUpper(c) || c == '_' }) || word == "EOF"
}

// isCommon reports a word of the vocabulary, its plural, or any word that is
// inflected like a verb or derived like an abstract noun.
func isCommon[S ascii.Text](word S) bool {
	var buffer [longestCommon]byte
	lower, words := lowerCase(&buffer, word), vocabulary()
	if _, known := words[string(lower)]; known || len(lower) < 4 {
		return known
	}
	switch last := lower[len(lower)-1]; {
	case last == 's':
		_, known := words[string(lower[:len(lower)-1])]
		if !known && ascii.HasSuffix(lower, "es") {
			_, known = words[string(lower[:len(lower)-2])]
		}
		return known
	case ascii.HasSuffix(lower, "ed"):
		return len(lower) >= 6 || string(lower) == "used" || string(lower) == "died" || isStem(lower[:len(lower)-2])
	case ascii.HasSuffix(lower, "ing"):
		return isStem(lower[:len(lower)-3])
	}
	return len(lower) >= 8 && endsFold(lower, "tion|sion|ment|able|ible|ally|ully|edly")
}

// isStem reports the stem of a known verb: sav(ing), start(ed), runn(ing).
func isStem(stem []byte) bool {
	words := vocabulary()
	_, plain := words[string(stem)]
	_, silent := words[string(stem)+"e"]
	_, doubled := words[string(stem[:len(stem)-1])]
	return plain || silent || doubled && len(stem) > 2 && stem[len(stem)-1] == stem[len(stem)-2]
}
