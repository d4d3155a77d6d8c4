package pattern

import (
	"net/http" //nolint:depguard // only for the names of statuses
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/route"
)

// longestStatus is the length of an SQLSTATE.
const longestStatus = 5

// isStatus reports whether a number is a status code, which stays in the
// template. before is the shape up to it, and after the text that follows.
func isStatus(before, code, after []byte) bool {
	if skip(code, 0, digit) < len(code) || len(code) == 4 {
		return false
	}
	word, rest := wordBeforeValue(before)
	if len(code) == longestStatus {
		return endsFold(word, "sqlstate")
	}
	if endsFold(word, "errno") || isExit(word, rest) {
		return true
	}
	if len(code) != 3 || code[0] < '1' || code[0] > '5' {
		return false
	}
	earlier, _ := wordBeforeValue(rest)
	switch {
	case endsFold(word, "status|http|smtp|statuscode|errorcode|responsecode|httpcode"), followsRequest(before):
		return true
	case equalsFold(word, "code"):
		return !endsFold(earlier, "zip|postal|area|country|coupon|promo|discount|verification|security|pin|product")
	case equalsFold(word, "got|received"):
		if at := skip(after, 0, blank); string(after[at:skip(after, at, letter)]) == "from" {
			return true
		}
	case equalsFold(word, "returned|responded|replied|answered|response|error") && !tokenBefore(rest, len(rest)),
		equalsFold(word, "with") && equalsFold(earlier, "responded|replied|answered|failed|rejected"):
		if !countsSomething(after) {
			return true
		}
	}
	reason := http.StatusText(int(code[0]-'0')*100 + int(code[1]-'0')*10 + int(code[2]-'0'))
	at := reasonStart(after)
	// Some servers write the reason in capitals. In lower case it may be a word of the sentence: "302 found".
	end := min(len(after), at+len(reason))
	return reason != "" && ascii.IsUpper(ascii.At(after, at)) && ascii.EqualFold(after[at:end], reason) && !wordAt(after, end)
}

func reasonStart(after []byte) int {
	at := skip(after, 0, blank)
	if ascii.At(after, at) == '(' {
		at++
	}
	return at
}

// mayBeStatus reports whether any number of three digits would be a status in this place.
func mayBeStatus(before, after []byte) bool {
	return isStatus(before, []byte("200"), after) || ascii.IsUpper(ascii.At(after, reasonStart(after)))
}

// wordBeforeValue gives the letters that introduce a value at the end of a
// shape, and the shape before them.
func wordBeforeValue(shape []byte) (word, rest []byte) {
	end := len(shape)
	for end > 0 && len(shape)-end < 6 && strings.IndexByte(` ="':([\_.-`, shape[end-1]) >= 0 {
		end--
	}
	start := skipBack(shape, end, letter)
	return shape[start:end], shape[:start]
}

// isExit finds "exit code", "exitCode" and "exited with status".
func isExit(word, rest []byte) bool {
	if !endsFold(word, "code|status") {
		return false
	}
	earlier, rest := wordBeforeValue(rest)
	if equalsFold(earlier, "with") {
		earlier, _ = wordBeforeValue(rest)
	}
	return equalsFold(word, "exitcode|exitstatus") || equalsFold(earlier, "exit|exited")
}

// followsRequest finds the places of a status in an access log: after the
// protocol, or after a method and its path.
func followsRequest(shape []byte) bool {
	end := len(shape)
	for end > 0 && len(shape)-end < 4 && strings.IndexByte(` "\->:`, shape[end-1]) >= 0 {
		end--
	}
	if ascii.At(shape, end-1) == valueMark && ascii.At(shape, end-2) == ' ' {
		return route.IsMethod(shape[skipBack(shape, end-2, letter) : end-2])
	}
	return ascii.HasSuffix(shape, " ") && ascii.HasAt(shape, skipBack(shape, end, digit|dot)-len("HTTP/"), "HTTP/")
}

// countsSomething tells "returned 200 rows" from "returned 200 for the order".
func countsSomething(after []byte) bool {
	at := skip(after, 0, blank)
	next := after[at:skip(after, at, letter)]
	return len(next) > 0 && !oneOf("for|from|on|to|in|at|after|while|when|with|and|during", next) && ascii.At(after, at+len(next)) != '='
}
