package pattern

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/redact"
)

// A secret without digits is no value by its form, so only redaction keeps it out of a template.
func TestNoSecretThatRedactionHidesIsInATemplateOrASlot(t *testing.T) {
	examples, err := os.ReadFile("../redact/testdata/secrets.txt")
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for line := range strings.Lines(strings.ReplaceAll(string(examples), "⏎", "\r")) {
		for _, alphabet := range []string{"bcdfgBCDFG", "bcdBCD234"} {
			var secrets []string
			message := regexp.MustCompile(`\{\d+\}`).ReplaceAllStringFunc(strings.ReplaceAll(line, "\r", "\n"), func(mark string) string {
				length, _ := strconv.Atoi(strings.Trim(mark, "{}"))
				secret := make([]byte, length)
				for i := range secret {
					secret[i] = pick(rng, []byte(alphabet))
				}
				secrets = append(secrets, string(secret))
				return string(secret)
			})
			r := mine([]string{message})
			if len(r.groups) != 1 {
				t.Errorf("%q has no pattern", message)
				continue
			}
			checkPartition(t, []string{message}, r)
			if !r.groups[0].Template.MatchInClear([]byte(message)) {
				t.Errorf("%q spells a part of the secret in %q", r.groups[0].Template, message)
			}
			shown := r.groups[0].Template.String()
			for _, slot := range r.groups[0].Template.Slots([]byte(message)) {
				shown += " " + slot.Value
			}
			for _, secret := range secrets {
				if strings.Contains(shown, secret) && !strings.Contains(redact.Text(message), secret) {
					t.Errorf("%q gives %q", line, shown)
				}
			}
		}
	}
}

func TestALongLineOfATraceKeepsTheNameOfItsSecret(t *testing.T) {
	message := "failed" + strings.Repeat(" again", 40) + " with password: swordfish\n\tat a.B.c(B.java:1)"
	if text := mine([]string{message}).texts()[0]; strings.Contains(text, "swordfish") {
		t.Errorf("got %q", text)
	}
}
