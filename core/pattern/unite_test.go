package pattern

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestUnite(t *testing.T) {
	// A star marks a result that overlaps another.
	for given, want := range map[string]string{
		"to <ip>|to <host>|to <ip>":                           "to <host>|to <host>|to <host>",
		"to <ip>|to <uuid>":                                   "to <id>|to <id>",
		"hi ann|hi <name>|hi <words>|bye ann":                 "hi <words>|hi <words>|hi <words>|bye ann",
		"from <name> to bob|from ann to <name>":               "*from <name> to bob|*from ann to <name>",
		"GET /a/<num> ok|GET /b/<num> ok|GET /a ok|GET /b ok": "GET /a/<num> ok|GET /b/<num> ok|GET /a ok|GET /b ok",
		"GET /a/<num> ok|GET /a/<uuid> ok":                    "GET /a/<id> ok|GET /a/<id> ok",
		"GET /a ok|GET /a<query> ok":                          "GET /a<query> ok|GET /a<query> ok",
		"GET /a/b ok|GET /a/<num> ok|GET /a/<path> ok":        "GET /a/<path> ok|GET /a/<path> ok|GET /a/<path> ok",
		"GET /a/<num> ok|GET <path> ok":                       "GET <path> ok|GET <path> ok",
		"GET /a/<num><query> for ann|GET /a/<id> for <name>":  "*GET /a/<num><query> for ann|*GET /a/<id> for <name>",
	} {
		var templates []*Template
		for text := range strings.SplitSeq(given, "|") {
			templates = append(templates, mustParse(t, text))
		}
		into, overlaps := Unite(templates)
		var got []string
		for _, result := range into {
			got = append(got, map[bool]string{true: "*"}[overlaps[result]]+result.String())
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q", given, got)
		}
	}
}

func TestUnitedTemplatesKeepTheirMessages(t *testing.T) {
	for seed := range uint64(150) {
		messages := variations(rand.New(rand.NewPCG(seed, 9)), 24)
		var templates []*Template
		var owned [][]string
		for part := range slices.Chunk(messages, 8) {
			for _, g := range mine(part).groups {
				templates, owned = append(templates, g.Template), append(owned, nil)
				for _, i := range *g.Value {
					owned[len(owned)-1] = append(owned[len(owned)-1], part[i])
				}
			}
		}
		into, overlaps := Unite(templates)
		for i, result := range into {
			for _, message := range owned[i] {
				if !result.Match([]byte(message)) {
					t.Fatalf("seed %d: %q stands for %q, but not for %q", seed, result, templates[i], message)
				}
				for _, other := range into {
					if other != result && other.Match([]byte(message)) && (!overlaps[result] || !overlaps[other]) {
						t.Fatalf("seed %d: %q matches %q and %q", seed, message, result, other)
					}
				}
			}
		}
	}
}
