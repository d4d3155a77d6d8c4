package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// keyKind is what a name says about its value.
type keyKind uint8

const (
	// keyPlain names no secret.
	keyPlain keyKind = iota
	// keyUnsure names a secret if the value looks like one: STRIPE_KEY, sid.
	keyUnsure
	// keyToken names a secret that a machine made. It is one word, and no short one.
	keyToken
	// keyPassword names a secret that a person chose. It can be any text.
	keyPassword
	keyCookie
	keyAuthorization
)

// longestKey is how much of the end of a name is read.
const longestKey = 64

// SecretKey reports whether a key or a dotted field path names a secret or a
// part of one, whatever its value: db_password, x-api-key, clientSecret,
// password.keyword. It does not allocate.
func SecretKey(name string) bool { return kindOfPath(name) > keyUnsure }

// MayBeSecretKey also reports names such as STRIPE_KEY, whose value decides.
func MayBeSecretKey(name string) bool { return kindOfPath(name) > keyPlain }

// Field gives a value that is shown apart from its name, such as a group's key:
// Mask if the name and the value make it a secret, and otherwise Text(value).
func Field(name, value string) string {
	if hidesField(name, value) || lostItsName(name, value) {
		return Mask
	}
	return Text(value)
}

var (
	argumentLists = setOf("args argv arguments")
	commandLabels = setOf("cmd command")
	// secretPairs are the lists of names and values in which secrets are usual.
	secretPairs = setOf("env envs environment vars variables header headers params parameters query string form config settings properties")
)

// lostItsName judges one argument of a command, or the value of a pair, without the
// neighbour that would tell. Where secrets are usual it may be one unless it plainly is not.
func lostItsName(name, value string) bool {
	rest, last := lastWord(strings.TrimSuffix(name, ".keyword"))
	_, list := lastWord(rest)
	isNumber := len(value) <= len("65535") && ascii.All(value, ascii.IsDigit)
	switch {
	case value == "" || isNumber || states.has(value):
		return false
	case valueLabels.has(last) && secretPairs.has(list) && strings.HasSuffix(rest, "."):
		return true
	case valueLabels.has(last):
		return random(value, shortestPassword+2) && strings.Count(value, " ") == strings.Count(value, ", ")
	case argumentLists.has(last) && !strings.Contains(value, ", "): // not the whole list
		isFlag := strings.HasPrefix(value, "--") || value[0] == '-' && len(value) == len("-p")
		return !isFlag && !isCommand(value) && (value[0] != '/' || random(value, shortestPassword+2))
	}
	return commandLabels.has(last) && !strings.Contains(value, " ") && random(value, shortestPassword+2)
}

func hidesField(name, value string) bool {
	kind := kindOfPath(name)
	switch kind {
	case keyPlain:
		return holdsMessage(name) && endsPrivateKey(value)
	case keyUnsure:
		return looksSecret(name, value)
	}
	return value != "" && !harmless(kind, value)
}

func kindOfPath(name string) keyKind {
	name = strings.TrimSuffix(name, ".keyword")
	for end := range len(name) {
		if name[end] == '.' || name[end] == '/' {
			if kind := kindOf(name[:end]); kind > keyUnsure {
				return kind
			}
		}
	}
	return kindOf(name)
}

// secretSuffix counts even when run together with what precedes it, as in PGPASSWORD.
type secretSuffix struct {
	text string
	kind keyKind
}

var secretSuffixes = [...]secretSuffix{
	{"password", keyPassword}, {"passwords", keyPassword}, {"passwd", keyPassword}, {"passphrase", keyPassword}, {"passcode", keyPassword}, {"pwd", keyPassword},
	{"secret", keyToken}, {"secrets", keyToken}, {"token", keyToken}, {"credential", keyToken}, {"credentials", keyToken},
	{"jsessionid", keyToken}, {"sessid", keyToken}, {"authorization", keyAuthorization}, {"cookie", keyCookie}, {"cookies", keyCookie},
}

var (
	// These are too short to count within a word: bypass is not a pass.
	passwordWords = setOf("pass pw dbpass rootpass storepass keypass srcstorepass deststorepass requirepass masterauth sshpass passin passout bindpw rootpw psk otp totp cvv cvc mnemonic " +
		"passwort kennwort wachtwoord senha contrasena")
	tokenWords  = setOf("jwt creds")
	unsureWords = setOf("auth session sessionid sid sess signature sig hmac pat bearer assertion verifier csrf xsrf salt pepper license")
	// grantWords come before "code" in the name of what may let someone in.
	grantWords = setOf("session secret auth authorization device verification recovery")
	// secretKeys come before "key" in the name of a secret, and otherKeys in the name of something else.
	secretKeys = setOf("api private secret access signing encryption master license account auth subscription session hmac shared preshared unseal")
	otherKeys  = setOf("cache partition sort primary foreign idempotency idempotent routing public pub object row shard lock dedup dedupe message " +
		"record group hash range redis s entity item file storage blob unique duplicate natural lookup index correlation trace request job task flag")
	// variants follow the name of a secret and leave it one, as in DB_PASSWORD_PROD.
	variants = setOf("value val hash hashed confirm confirmation base string str plain plaintext text raw pem data bytes hex b v encoded encrypted enc " +
		"prod production prd stage staging stg dev development test qa uat live local new old current previous next primary secondary " +
		"main master admin root user backup again repeat ro rw")
	// attributes follow it and name something else, as in token_count.
	attributes = setOf("id ids name names arn ref refs file files path dir url uri endpoint host port type kind class scheme method mode format prefix " +
		"count counts length len size min max limit limits total usage used budget bucket rate cost ttl age lifetime timeout expiry expires exp at time date ms " +
		"seconds secs minutes hours days interval policy policies strength rules reset change update refresh check status state result reason code message " +
		"exception service store source field param stdin prompt auth login version scope scopes audience algorithm alg is set present mask domain " +
		"secure cache info hint env var label request response consent jar index attempts retries too match matches")
	// quantities precede it to much the same effect, as in max_token and has_password.
	quantities = setOf("max min num total has is no ask skip show per first last eos bos pad stop unexpected input output prompt completion")
)

// kindOf goes by the last word of a name that names a secret, and by the words after it.
func kindOf(name string) keyKind {
	name = name[max(0, len(name)-longestKey):]
	unknownSuffix, derived := false, false
	for rest, word := lastWord(name); word != ""; rest, word = lastWord(rest) {
		_, previous := lastWord(rest)
		switch kind := kindOfWord(word, previous); {
		case kind == keyPlain && variants.has(word):
		case kind == keyPlain && (attributes.has(word) || troubleWords.has(word)):
			return keyPlain
		case kind == keyPlain:
			unknownSuffix, derived = true, derived || isDerived(word)
		case quantities.has(previous) && (kind != keyPassword || len(previous) <= len("skip")):
			return keyUnsure
		case !unknownSuffix:
			return kind
		case kind == keyUnsure || len(word) <= len("pass") && !ascii.EqualFold(word, "key"):
			return keyPlain
		case derived || strings.Contains(name[len(rest):], ".") || !isSetting(name, kind):
			return keyUnsure
		default:
			return kind
		}
	}
	return keyPlain
}

// isSetting tells TOKEN_GITHUB and password_eu from token_stream and PasswordUtil.
func isSetting(name string, kind keyKind) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return 'a' <= r && r <= 'z' }) || kind == keyPassword && !ascii.IsUpper(name[0])
}

// isDerived reports words such as encoder, changed and rotation, which are seldom the name of a variant.
func isDerived(word string) bool {
	for _, ending := range [...]string{"er", "or", "ed", "ing", "ion", "ment", "ity"} {
		if len(word) > len(ending)+2 && hasSuffixFold(word, ending) {
			return true
		}
	}
	return false
}

func kindOfWord(word, previous string) keyKind {
	last := ascii.Lower(word[len(word)-1])
	for _, suffix := range secretSuffixes {
		if suffix.text[len(suffix.text)-1] == last && hasSuffixFold(word, suffix.text) {
			return suffix.kind
		}
	}
	switch {
	case hasSuffixFold(word, "key"):
		if len(word) > len("key") {
			previous = word[:len(word)-len("key")]
		}
		if secretKeys.has(previous) || hasSuffixFold(previous, "api") || hasSuffixFold(previous, "access") {
			return keyToken
		}
		if previous != "" && !otherKeys.has(previous) {
			return keyUnsure
		}
	case passwordWords.has(word):
		return keyPassword
	case tokenWords.has(word), ascii.EqualFold(word, "signature") && (ascii.EqualFold(previous, "amz") || ascii.EqualFold(previous, "goog")):
		return keyToken
	case unsureWords.has(word), ascii.EqualFold(word, "code") && grantWords.has(previous),
		ascii.EqualFold(word, "id") && (ascii.EqualFold(previous, "session") || ascii.EqualFold(previous, "secret")):
		return keyUnsure
	}
	return keyPlain
}

// urlParameters may name a secret only in a query or a form.
var urlParameters = setOf("key code ticket appid hash samlresponse samlrequest invite tok k t p ak sk sign refresh access")

// looksSecret judges the value of a name that is keyUnsure. A UUID under a
// session's name stays, since it is there to join lines.
func looksSecret(name, value string) bool {
	const shortest = 12
	value = value[:ascii.Skip(near(value, 0), 0, func(c byte) bool { return isEncoded(c) || c == ':' })]
	if ascii.IsUUID(value) {
		return !strings.Contains(strings.ToLower(name), "sess") && !hasSuffixFold(name, "sid")
	}
	isPlace := ascii.HasAnyPrefix(value, "./", "arn:") || strings.Contains(value, "://") || strings.Contains(value, "/") && strings.Contains(value, ".")
	return len(value) >= shortest && !isPlace && random(value, shortestToken) && !isErrorName(value)
}
