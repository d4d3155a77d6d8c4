package pattern

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/stack"
)

// form is a set of descriptions that all fit a value: 12345678 is a number, a
// hexadecimal string and an id. A slot is named after the narrowest form that
// all its values share. The expressions in slot.go state the same forms.
type form uint32

const (
	formNumber form = 1 << iota
	formIP
	formUUID
	formHex
	formDuration
	formSize
	formDate
	formTime
	formVersion
	formRatio
	formEmail
	formHost
	formFile
	formPath
	formURL
	formIPv6
	formMAC
	formTimestamp
	formList
	// formID is any token with a digit.
	formID
	// formToken is any value that is a single token.
	formToken
	// formTerm may be a word of the sentence, as ssh2 and log4j are. It stays in
	// the template unless another value is seen in its place.
	formTerm
	// formPublic does not name a secret that follows it, as db_01_password does.
	formPublic
	// formRoute is the path of the request that the message is about.
	formRoute
)

// Lists of alternatives, as they stand in a regular expression.
const (
	timeUnits       = "ns|us|µs|ms|s|m|h|d"
	spacedTimeUnits = "ns|us|µs|ms|s|sec|secs|min"
	sizeUnits       = "B|kB|KB|MB|GB|TB|KiB|MiB|GiB|TiB|bytes"
	domains         = "com|net|org|edu|gov|io|dev|cloud|local|internal|svc|lan|example|info|biz|au|br|ca|ch|cn|co|de|es|eu|fr|hk|it|jp|kr|nl|ru|se|tv|tw|uk"
	extensions      = "log|txt|json|xml|yaml|yml|conf|csv|html|js|ts|py|go|java|rb|php|cpp|sh|sql|jar|dll|exe|so|zip|gz|tmp|pdf|png|jpg"
)

// standards are names with digits that tell messages apart as other words do.
const standards = "ipv4|ipv6|IPv4|IPv6|md5|MD5|sha1|SHA1|SHA-1|sha256|SHA256|SHA-256|sha512|UTF-8|utf-8|UTF-16|x509|X509|X.509|x86_64|" +
	"TLSv1.2|TLSv1.3|s3|S3|ec2|EC2|oauth2|OAuth2|base64"

const longestStandard = len("TLSv1.2")

// formsOf describes a token that holds these characters. A word has no form.
func formsOf(token []byte, seen chars) form {
	var forms form
	switch {
	case seen == digit && len(token) < 8:
		return formNumber | formID | formToken
	case seen == digit:
		return formNumber | formHex | formID | formToken
	case seen&^hexDigit == 0 && len(token) >= 8:
		if forms = formHex; is(token, 0, digit) && oneOf("d|B", token[len(token)-1:]) {
			forms |= measureForms(token)
		}
	case seen&(letter|underscore) == 0:
		forms = numericForms(token, seen)
	case seen&atSign != 0 && seen&slash == 0:
		forms = emailForm(token)
	case seen&(dot|slash) != 0:
		forms = dottedForms(token, seen)
	}
	if seen&dash != 0 && ascii.IsUUID(token) {
		forms |= formUUID
	}
	switch {
	case seen&digit == 0:
	case forms != 0:
		forms |= formID
	case is(token, 0, digit) && !isSQLState(token):
		forms = formID | measureForms(token)
	case isNamed(token) && len(token) < maxWord:
		return 0
	case isTerm(token, seen):
		forms = formID | formTerm
	default:
		forms = formID
	}
	if forms != 0 || len(token) >= maxWord {
		forms |= formToken
	}
	return forms
}

// fits compares s from at on with a layout in which 9 is any digit.
func fits(s []byte, at int, layout string) bool {
	if at+len(layout) > len(s) {
		return false
	}
	for i, c := range s[at : at+len(layout)] {
		if want := layout[i]; want != c && (want != '9' || !ascii.IsDigit(c)) {
			return false
		}
	}
	return true
}

// numericForms describes digits with connectors.
func numericForms(token []byte, seen chars) form {
	groups, longest := 0, 0
	for at := 0; at < len(token); groups++ {
		end := skip(token, at, digit)
		longest, at = max(longest, end-at), end+1
	}
	switch {
	case seen == digit|dot && groups == 2:
		return formNumber
	case seen == digit|dot && groups == 4 && longest <= 3:
		return formIP | formHost | formVersion
	case seen == digit|dot:
		return formVersion
	case seen == digit|slash && groups == 2:
		return formRatio
	case len(token) == 10 && (fits(token, 0, "9999-99-99") || fits(token, 0, "9999/99/99")):
		return formDate
	}
	return 0
}

func emailForm(token []byte) form {
	at, last := bytes.IndexByte(token, '@'), skipBack(token, len(token), letter)
	if len(token)-last >= 2 && ascii.At(token, last-1) == '.' && bytes.IndexByte(token[at+1:], '@') < 0 {
		return formEmail
	}
	return 0
}

// dottedForms finds host names and file names by their endings.
func dottedForms(token []byte, seen chars) form {
	last := skipBack(token, len(token), letter)
	ending := token[last:]
	if ascii.At(token, last-1) != '.' {
		ending = nil
	}
	var forms form
	if oneOf(extensions, ending) || seen&slash != 0 && bytes.Count(token, []byte("/")) >= 2 {
		forms = formFile
	}
	if seen&(slash|plus|atSign) == 0 && oneOf(domains, ending) {
		forms |= formHost
	}
	return forms
}

// numberEnd gives the end of the digits, with their fraction, at s[at].
func numberEnd(s []byte, at int) int {
	end := skip(s, at, digit)
	if end > at && ascii.At(s, end) == '.' && is(s, end+1, digit) {
		return skip(s, end+1, digit)
	}
	return end
}

// measureForms describes a token that starts with a digit: 0x1f, 5MB, 1m30s.
func measureForms(token []byte) form {
	if ascii.HasPrefix(token, "0x") && len(token) > 2 && skip(token, 2, hexDigit) == len(token) {
		return formHex
	}
	for at := 0; ; {
		unit := numberEnd(token, at)
		end := unit
		for end < len(token) && !is(token, end, digit) {
			end++
		}
		switch {
		case !oneOf(timeUnits, token[unit:end]):
			if at == 0 && oneOf(sizeUnits, token[unit:]) {
				return formSize
			}
			return 0
		case end == len(token):
			return formDuration
		}
		at = end
	}
}

// withUnit extends a number that ends at s[end] over a unit after a space, so
// that 900 KB and 1.2 MB have one shape.
func withUnit(s []byte, end int, forms form) (int, form) {
	start := end
	for is(s, start, blank) && s[start] != '\n' {
		start++
	}
	after := skip(s, start, letter)
	if ascii.HasAt(s, start, "µs") {
		after += len("µs")
	}
	switch unit := s[start:after]; {
	case start == end || len(unit) > len("bytes") || tokenGoesOn(s, after) || ascii.HasAt(s, after, "://") || ascii.HasAt(s, after, `:\`):
	case oneOf(spacedTimeUnits, unit):
		return after, formDuration
	case oneOf(sizeUnits, unit):
		return after, formSize
	}
	return end, forms
}

// isException reports the name of an exception or an error type, but not the plain word "Error".
func isException[S ascii.Text](word S) bool {
	return len(word) > len("Error") && stack.IsException(word)
}

// isNamed reports a token that stays a word even if it holds digits.
func isNamed[S ascii.Text](token S) bool {
	return isException(token) || isSQLState(token) || ascii.HasPrefix(token, "HTTP/") && len(token) <= len("HTTP/1.1") ||
		ascii.HasPrefix(token, "ORA-") && len(token) == len("ORA-00942") || len(token) <= longestStandard && oneOf(standards, token)
}

// isSQLState reports the codes with a letter, such as 40P01 and 42S02, that PostgreSQL and MySQL use.
func isSQLState[S ascii.Text](token S) bool {
	return len(token) == longestStatus && (token[2] == 'P' || token[2] == 'S') && skip(token, 0, digit) == 2 && skip(token, 3, digit) == len(token)
}

// isTerm tells ssh2 and log4j from worker-3 and x7k2p9.
func isTerm(token []byte, seen chars) bool {
	if seen&otherLetter == 0 && len(token) > 2 || seen&(atSign|plus|slash) != 0 || len(token) >= maxWord {
		return false
	}
	runs := 0
	for at := 0; at < len(token); at++ {
		if end := skip(token, at, digit); end > at {
			if runs++; end-at > 2 || !is(token, at-1, letter) {
				return false
			}
			at = end
		}
	}
	return runs == 1 || runs == 2 && seen&dot != 0
}
