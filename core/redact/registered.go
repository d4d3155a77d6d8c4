package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// shortestSecret: hiding anything shorter would spell it out by its gaps.
	shortestSecret = 4
	// shortestEmbedded: a shorter secret is hidden only where it stands as a word.
	shortestEmbedded = 8
)

var registered struct {
	writing sync.Mutex
	// forms is longest first, and replaced whole so that readers need no lock.
	forms atomic.Pointer[[]string]
}

// Register makes every function of this package hide one of our own
// credentials for the life of the process: as it stands, quoted, URL-encoded
// and in base64.
func Register(secret string) {
	// Hiding a password that is "password" would blind the rules that go by that word.
	inName := func(name string) bool { return strings.Contains(name, strings.ToLower(secret)) }
	if len(secret) < shortestSecret || slices.ContainsFunc(secretSuffixes[:], inName) {
		return
	}
	registered.writing.Lock()
	defer registered.writing.Unlock()
	var forms []string
	if known := registered.forms.Load(); known != nil {
		forms = slices.Clone(*known)
	}
	quoted := strconv.Quote(secret)
	for _, form := range []string{
		secret, quoted[1 : len(quoted)-1], url.QueryEscape(secret), url.PathEscape(secret),
		base64.RawStdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	} {
		if !slices.Contains(forms, form) && !strings.Contains(Mask, form) {
			forms = append(forms, form)
		}
	}
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	registered.forms.Store(&forms)
}

func hideRegistered(s string) string {
	forms := registered.forms.Load()
	if forms == nil {
		return s
	}
	for _, form := range *forms {
		if len(form) >= shortestEmbedded {
			s = strings.ReplaceAll(s, form, Mask)
		} else if strings.Contains(s, form) {
			s = hideWord(s, form)
		}
	}
	return s
}

func hideWord(s, word string) string {
	var out strings.Builder
	for at := 0; at < len(s); at++ {
		if strings.HasPrefix(s[at:], word) && !isAlnum(byteAt(s, at-1)) && !isAlnum(byteAt(s, at+len(word))) {
			out.WriteString(Mask)
			at += len(word) - 1
		} else {
			out.WriteByte(s[at])
		}
	}
	return out.String()
}
