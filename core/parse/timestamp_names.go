package parse

import "github.com/searchops-dev/searchops/core/ascii"

var (
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// name reads one of names, whole or cut to three letters or more, and gives its number from 1.
func (r *reading) name(names []string) int {
	length := 0
	for length < 10 && ascii.IsLetter(r.peek(length)) {
		length++
	}
	if length < 3 {
		return 0
	}
	for i, name := range names {
		same := 0
		for same < length && same < len(name) && ascii.Lower(r.text[r.at+same]) == name[same] {
			same++
		}
		if same == length {
			r.at += length
			return i + 1
		}
	}
	return 0
}

// monthName reads the name of a month, and the point that may mark it as cut short.
func (r *reading) monthName() int {
	before := r.at
	end := ascii.Skip(r.text, r.at, func(c byte) bool { return ascii.IsLetter(c) || c >= 0x80 })
	month := r.name(months)
	if month == 0 || r.at < end {
		var lower [10]byte
		if r.at = before; end == before || end-before > len(lower) {
			return 0
		}
		copy(lower[:], r.text[before:end])
		lower[0] = ascii.Lower(lower[0])
		if month = foreignMonth(lower[:end-before]); month == 0 {
			return 0
		}
	}
	if r.at = end; r.peek(0) == '.' && !ascii.IsDigit(r.peek(1)) {
		r.at++
	}
	return month
}

// foreignMonth knows the short names of French, German, Spanish, Portuguese, Italian and Dutch that differ from English.
func foreignMonth(name []byte) int {
	switch string(name) {
	case "janv", "jän", "ene", "gen":
		return 1
	case "févr", "fév", "fev":
		return 2
	case "mars", "mär", "märz", "mrz", "mrt":
		return 3
	case "avr", "avril", "abr":
		return 4
	case "mai", "mag", "mei":
		return 5
	case "juin", "juni", "giu":
		return 6
	case "juil", "juill", "juli", "lug":
		return 7
	case "août", "ago":
		return 8
	case "set":
		return 9
	case "okt", "out", "ott":
		return 10
	case "déc", "dez", "dic":
		return 12
	default:
		return 0
	}
}
