package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/ascii"
)

const (
	// shortestSecret: hiding anything shorter would spell it out by its gaps.
	shortestSecret = 4
	// shortestEmbedded: a shorter secret is hidden only where it stands as a word.
	shortestEmbedded = 8
)

var registered struct {
	writing sync.Mutex
	// forms is replaced whole so that readers need no lock.
	forms atomic.Pointer[[]string]
}

// Register makes every function of this package hide one of our own
// credentials for the life of the process: as it stands, quoted, URL-encoded
// and in base64.
func Register(secret string) {
	// Hiding a password that is "password" would blind the rules that go by that word.
	inName := func(name secretSuffix) bool { return strings.Contains(name.text, strings.ToLower(secret)) }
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
	registered.forms.Store(&forms)
}

func findRegistered(s string) []Range {
	forms := registered.forms.Load()
	if forms == nil {
		return nil
	}
	var found []Range
	for _, form := range *forms {
		for at := 0; ; {
			next := strings.Index(s[at:], form)
			if next < 0 {
				break
			}
			start, end := at+next, at+next+len(form)
			if at = start + 1; len(form) >= shortestEmbedded || !ascii.IsAlnum(ascii.At(s, start-1)) && !ascii.IsAlnum(ascii.At(s, end)) {
				found, at = append(found, Range{start, end}), end
			}
		}
	}
	return union(found, nil)
}
