package investigate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// sharedFields finds the values that set a pattern's events apart from their
// service's other events, the most telling first and one for each field.
func sharedFields(description *logs.Description, template string) []SharedField {
	shared := []SharedField{}
	inside, outside := float64(description.Inside.Events), float64(description.Outside.Events)
	if inside == 0 || outside == 0 {
		return shared
	}
	threshold := sharedSurprise + math.Log(float64(max(1, len(description.Inside.Values))))
	for _, field := range slices.Sorted(maps.Keys(description.Inside.Values)) {
		value, count := commonest(description.Inside.Values[field])
		others := description.Outside.Values[field]
		// A field that only this pattern logs belongs to its statement, and tells nothing.
		if len(others) == 0 || !telling(field, value, template) {
			continue
		}
		share, background := float64(count)/inside, float64(others[value])/outside
		if share >= minShare && share-background >= minShareGap && share >= minFactor*background &&
			shareSurprise(float64(count), inside, float64(others[value]), outside) >= threshold {
			shared = append(shared, SharedField{Field: field, Value: value, Share: roundShare(share), BackgroundShare: roundShare(background)})
		}
	}
	slices.SortStableFunc(shared, func(x, y SharedField) int { return cmp.Compare(y.Share-y.BackgroundShare, x.Share-x.BackgroundShare) })
	// One value under several names, such as a host and its pod, is one finding.
	shared = slices.CompactFunc(shared, func(x, y SharedField) bool { return x.Value == y.Value })
	return shared[:min(len(shared), maxSharedFields)]
}

func commonest(values map[string]int64) (value string, count int64) {
	for v, n := range values {
		if n > count || n == count && v < value {
			value, count = v, n
		}
	}
	return value, count
}

// roundShare keeps three decimals, and never rounds a part to none or to all.
func roundShare(share float64) float64 {
	if share == 0 || share == 1 {
		return share
	}
	return min(max(roundTo(share, 3), 0.001), 0.999)
}

// restating holds the words of fields that follow from the logging statement
// itself or from the failure, so that any pattern's events would share them.
var restating = []string{
	"level", "levelname", "levelno", "loglevel", "severity", "priority", "stream", "iostream",
	"logger", "caller", "thread", "category", "class", "func", "funcname", "function", "line", "lineno", "module", "origin", "code",
	"filename", "pathname", "sourcecontext", "template", "msg", "message", "original",
	"err", "error", "exception", "exc", "stack", "stacktrace", "outcome", "time", "timestamp",
}

// identifying holds the words that make a field the id of one request or event.
var identifying = []string{"trace", "span", "parent", "request", "req", "correlation", "transaction", "session", "event", "message"}

// telling reports whether a shared value is worth showing and safe to show.
func telling(field, value, template string) bool {
	if value == "" || len(value) > maxValueChars || redact.SecretKey(field) || redact.Text(value) != value {
		return false
	}
	if len(value) > 3 && strings.Contains(template, value) || slices.Contains(wordsOf(template), value) {
		return false
	}
	words := wordsOf(field)
	if len(words) == 0 {
		return true
	}
	last := words[len(words)-1]
	if stem, isID := strings.CutSuffix(last, "id"); isID {
		if stem == "" && len(words) > 1 {
			stem = words[len(words)-2]
		}
		if stem == "" || slices.Contains(identifying, stem) {
			return false
		}
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		// Code says where a line was logged in code.function, but not in country_code.
		return slices.Contains(restating, word) && (word != "code" || word != last)
	})
}

// wordsOf splits a field's path at punctuation and at camel case, in lower case.
func wordsOf(field string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range field {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
