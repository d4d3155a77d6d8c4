package pattern

import "github.com/searchops-dev/searchops/core/ascii"

const (
	months   = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
	weekdays = "Mon|Tue|Wed|Thu|Fri|Sat|Sun"
)

// clockEnd gives the end of a time such as 9:05:27.570+01:00 at s[at], or 0.
func clockEnd(s []byte, at int) int {
	end := skip(s, at, digit)
	if end == at || end-at > 2 || !fits(s, end, ":99:99") {
		return 0
	}
	if end += len(":05:27"); fits(s, end, ".9") {
		end = skip(s, end+1, digit)
	}
	switch c := ascii.At(s, end); {
	case c == 'Z':
		end++
	case c != '+' && c != '-':
	case fits(s, end+1, "99:99"):
		end += len("+01:00")
	case fits(s, end+1, "9999"):
		end += len("+0100")
	}
	if tokenGoesOn(s, end) {
		return 0
	}
	return end
}

// writtenDateEnd gives the end of a date with a month's name, given its day,
// which ends at s[end] and follows the shape so far. It is 0 if there is none.
// monthFirst tells "Sat Jun 18 02:23:10 PDT 2005" from "Sat, 18 Jun 2005".
func writtenDateEnd(shape, s []byte, end int) (dateEnd int, monthFirst bool) {
	monthFirst = nameBefore(shape, len(shape), months) < len(shape)
	if !monthFirst {
		if ascii.At(s, end) != ' ' || !fits(s, end+4, " 9999") || !oneOf(months, s[end+1:end+4]) || tokenGoesOn(s, end+9) {
			return 0, false
		}
		end += len(" Jun 2005")
	}
	end = yearEnd(s, end)
	if ascii.At(s, end) != ' ' {
		return end, monthFirst
	}
	if clock := clockEnd(s, end+1); clock > 0 {
		end = clock
		if ascii.At(s, end) == ' ' && isZone(s[end+1:skip(s, end+1, letter)]) && !tokenGoesOn(s, skip(s, end+1, letter)) {
			end = skip(s, end+1, letter)
		}
		end = yearEnd(s, end)
	}
	return end, monthFirst
}

func yearEnd(s []byte, end int) int {
	at := end
	if ascii.At(s, at) == ',' {
		at++
	}
	if (fits(s, at, " 2099") || fits(s, at, " 1999")) && !tokenGoesOn(s, at+len(" 2005")) {
		return at + len(" 2005")
	}
	return end
}

func isZone(word []byte) bool {
	abbreviation := (len(word) == 3 || len(word) == 4) && ascii.IsUpper(word[1]) && word[len(word)-1] == 'T'
	return abbreviation && !oneOf("GET|PUT|POST|NOT|SET", word) || oneOf("UTC|AM|PM", word)
}

// skipDateNames goes back from a day over the names of its month and weekday.
func skipDateNames(s []byte, day int, monthFirst bool) int {
	if monthFirst {
		day = nameBefore(s, day, months)
	}
	return nameBefore(s, day, weekdays)
}

// nameBefore gives the start of the three-letter name that precedes s[at] on
// its line, or at.
func nameBefore(s []byte, at int, names string) int {
	end := at
	for is(s, end-1, blank) && s[end-1] != '\n' {
		end--
	}
	if end < at && ascii.At(s, end-1) == ',' {
		end--
	}
	start := end - 3
	if end == at || !ascii.IsUpper(ascii.At(s, start)) || !oneOf(names, s[start:end]) {
		return at
	}
	// Only these are sure not to make the name a part of something else.
	if before := ascii.At(s, start-1); start > 0 && charsOf[before]&blank == 0 && !oneOf(`(|[|"|'|=|:|,`, s[start-1:start]) {
		return at
	}
	return start
}
