package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Vendors start their tokens with a fixed prefix so that they can be found. The
// lengths after it change, and logs cut tokens short, so any random rest counts.
const (
	// separatedPrefixes end in punctuation, which few ordinary words share.
	separatedPrefixes = "sk- sk_ rk_live_ rk_test_ rk_prod_ whsec_ tvly- pplx- xai- gsk_ r8_ hf_ api_org_ nvapi- pcsk_ lsv2_ fw_ " + // payments and models
		"ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- bkua_ CCIPAT_ sgp_ " + // code and builds
		"npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ sqa_ sqp_ squ_ " + // registries
		"xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- SG. xkeysib- xsmtpsib- key- re_ " + // chat and mail
		"ya29. GOCSPX- dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ fm1a_ fm1r_ fm2_ nfp_ vcp_ rnd_ sbp_ sb_secret_ pscale_tkn_ pscale_pw_ pscale_oauth_ tskey- sha256~ AVNS_ npg_ SWMTKN- " + // clouds
		"hvs. hvb. hvr. dp.pt. dp.st. dp.ct. dp.sa. ops_ pul- pnu_ AGE-SECRET-KEY- " + // secret stores
		"glc_ glsa_ sntrys_ sntryu_ dt0c01. dt0s01. dt0s16. NRAK- NRII- NRIQ- phx_ PMAK- xaat- xapt- " + // monitoring
		"shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- shippo_live_ shippo_test_ duffel_live_ duffel_test_ FLWSECK- FLWSECK_TEST- amzn.mws. " + // shops
		"lin_api_ lin_oauth_ ntn_ secret_ figd_ pat-na1- pat-eu1- rdme_ fio-u- p8e- tfp_ CFPAT- sl. "
	// joinedPrefixes run on into the token, which must then be longer.
	joinedPrefixes = "AIza ATATT ATCTT ATBB AKCp cmVmdGtu ABSK LTAI EAAA EAAB EAAC EAAG EAAM EZAK EZTK dapi GR1348941 oy2 APA91b eyJhdXRocyI6 eyJrIjoi FwoGZXIvYXdz IQoJb3JpZ2lu"
)

// prefixes are listed by their first byte.
var prefixes = func() (table [256][]string) {
	for prefix := range strings.FieldsSeq(separatedPrefixes + joinedPrefixes) {
		table[prefix[0]] = append(table[prefix[0]], prefix)
	}
	return table
}()

// ambiguous prefixes also start ordinary names, such as key-1a2b3c4d5e.
var ambiguous = setOf("key- secret_ ops_ sl. rnd_ fw_ re_")

// vendorToken finds a token that starts with the word s[start:end].
func vendorToken(s string, start, end int) Range {
	word := s[start:end]
	switch {
	case len(word) < 20 && !among(ascii.At(s, end), "-_./~"):
		return Range{}
	case len(word) == 20 && ascii.HasAnyPrefix(word, "AKIA", "ASIA", "ABIA", "ACCA") && word == strings.ToUpper(word):
		return Range{start, end}
	case len(word) == 34 && ascii.HasPrefix(word, "SK") && ascii.All(word[2:], ascii.IsHex): // Twilio
		return Range{start, end}
	case ascii.HasPrefix(word, "AA") && ascii.At(s, start-1) == ':' && ascii.IsDigit(ascii.At(s, start-2)): // Telegram
		return tokenOf(s, start, start, 30, isDashed)
	case ascii.HasAt(s, start+1, "//0") && word == "1": // Google's refresh tokens
		return tokenOf(s, start, start+len("1//"), 30, isDashed)
	case ascii.HasSuffix(word, "Q") && ascii.At(s, end) == '~' && ascii.IsDigit(ascii.At(s, end-2)): // Microsoft Entra
		return tokenOf(s, start, end+1, 30, func(c byte) bool { return isName(c) || c == '~' })
	case word == "s" && ascii.At(s, end) == '.' && !isName(ascii.At(s, start-1)) && ascii.Skip(near(s, end), end+1, ascii.IsAlnum) == end+1+24: // Vault's older tokens
		return tokenOf(s, start, end+1, 24, ascii.IsAlnum)
	case len(word) == 17 && ascii.HasPrefix(word, "pat") && ascii.At(s, end) == '.': // Airtable
		return tokenOf(s, start, end+1, 60, ascii.IsAlnum)
	case len(word) >= 24 && among(word[0], "MNO") && ascii.At(s, end) == '.' && ascii.At(s, end+7) == '.' && random(word, 24): // Discord
		return tokenOf(s, start, end+8, 27, isDashed)
	case ascii.HasAt(s, end, ".atlasv1."): // Terraform
		return tokenOf(s, start, end+len(".atlasv1."), 30, isEncoded)
	case len(word) >= 10 && ascii.HasPrefix(word, "eyJ") && !ascii.HasAnyPrefix(word, "eyJrIjoi", "eyJhdXRocyI6"):
		return jwt(s, start)
	case len(word) == 32 && ascii.HasAt(s, end, "-us") && ascii.IsDigit(ascii.At(s, end+3)) && ascii.All(word, ascii.IsHex): // Mailchimp
		return Range{start, end}
	case ascii.HasAt(s, start, "access_token$"): // Braintree
		return tokenOf(s, start, start+len("access_token$"), 30, func(c byte) bool { return ascii.IsAlnum(c) || c == '$' })
	case isDashed(ascii.At(s, start-1)):
		return Range{}
	}
	for _, prefix := range prefixes[s[start]] {
		if prefix[1] != ascii.At(s, start+1) || !ascii.HasAt(s, start, prefix) {
			continue
		}
		shortest := 12
		if ascii.IsAlnum(prefix[len(prefix)-1]) {
			shortest = 20
		} else if ambiguous.has(prefix) {
			shortest = 32
		}
		if found := tokenOf(s, start, start+len(prefix), shortest, isTokenPart); found.End > 0 && !ascii.IsUUID(s[start+len(prefix):found.End]) {
			return found
		}
	}
	return markedToken(s, start, end)
}

func isTokenPart(c byte) bool { return isName(c) || c == '+' || c == '/' || c == '=' || c == '!' }

// tokenOf hides from s[start] on, if the text from s[body] on is long enough and random.
func tokenOf(s string, start, body, shortest int, isPart func(byte) bool) Range {
	const shortestRun = 8
	head := s[body:ascii.Skip(near(s, body), body, isPart)]
	if name, _, _ := strings.Cut(head, "="); len(name) < shortest || !random(name, shortestRun) && (!ascii.All(name, ascii.IsLetter) || len(name) < 30) {
		return Range{}
	}
	return Range{start, ascii.SkipBack(s, ascii.Skip(s, body, isPart), func(c byte) bool { return c == '.' || c == '!' })}
}

// marks are how vendors say in a prefix that what follows is secret.
var marks = setOf("sk pat key apikey api token tok secret live")

// markedToken finds the tokens of vendors that are not listed, such as acme_sk_…
// or acme_live_…, and acme_… if the rest is longer than ids are.
func markedToken(s string, start, end int) Range {
	const longestVendor, shortest = 12, 24
	if end-start > longestVendor || ascii.At(s, end) != '_' || ascii.HasAnyPrefix(s[start:end], "pk", "cs") { // public keys and checkout sessions
		return Range{}
	}
	const longestID = 35
	if rest := ascii.Skip(near(s, end), end+1, ascii.IsAlnum); rest-end-1 > longestID && scrambled(s[end+1:rest]) {
		return tokenOf(s, start, end+1, longestID, isDashed)
	}
	mark := ascii.Skip(near(s, end), end+1, ascii.IsLower)
	if ascii.At(s, mark) != '_' || !marks.has(s[end+1:mark]) {
		return Range{}
	}
	return tokenOf(s, start, mark+1, shortest, isDashed)
}

func jwt(s string, start int) Range {
	header := ascii.Skip(s, start, isDashed)
	end := ascii.SkipBack(s, ascii.Skip(s, header, isName), func(c byte) bool { return c == '.' })
	if end <= header {
		return Range{header, header}
	}
	return Range{start, end}
}

// webhooks are the addresses whose path, after this much of it, is the credential.
var webhooks = [...]string{
	"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/", "hooks.zapier.com/hooks/catch/",
	"discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "office.com/webhookb2/", "office.com/webhook/",
	"/open-apis/bot/v2/hook/", "infura.io/v3/", "alchemy.com/v2/",
}

// secretSegments come before a secret in a path, as in /reset-password/….
// After linkSegments, which may be a step earlier, a UUID is taken for the id of a record.
var (
	secretSegments = setOf("token password reset apikey")
	linkSegments   = setOf("hook hooks webhook key invite invitation verify confirm activate magic unsubscribe")
)

// inPath finds the secret in a path that goes on after the word s[start:end].
func inPath(s string, start, end int) Range {
	for _, address := range webhooks {
		if ascii.HasSuffix(s[:end+1], address) {
			return secret(s, end+1, ascii.Skip(s, end+1, func(c byte) bool { return isDashed(c) || c == '/' || c == '@' }))
		}
	}
	const shortest = 20
	segment := s[end+1 : ascii.Skip(near(s, end), end+1, isDashed)]
	if len(segment) < shortest {
		return Range{}
	}
	previous := s[ascii.SkipBack(s, max(0, start-1), ascii.IsLetter):max(0, start-1)]
	isLink := linkSegments.has(s[start:end]) && random(segment, shortest) || linkSegments.has(previous) && scrambled(segment)
	if !secretSegments.has(s[start:end]) && !isLink {
		return Range{}
	}
	return tokenOf(s, end+1, end+1, shortest, isDashed)
}
