package redact

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// linesOf reads a file of examples, in which # starts a comment and ⏎ is a line break.
func linesOf(t testing.TB, name string) (lines []string) {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && line[0] != '#' {
			lines = append(lines, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return lines
}

// withSecrets puts N random letters and digits in the place of each {N}.
func withSecrets(rng *rand.Rand, line string) (text string, secrets []string) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	text = regexp.MustCompile(`\{\d+\}`).ReplaceAllStringFunc(line, func(mark string) string {
		length, _ := strconv.Atoi(strings.Trim(mark, "{}"))
		secret := make([]byte, length)
		for i := range secret {
			secret[i] = alphabet[rng.IntN(len(alphabet))]
		}
		secrets = append(secrets, string(secret))
		return string(secret)
	})
	return text, secrets
}

func TestEachKindOfSecretIsHidden(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, line := range linesOf(t, "secrets.txt") {
	draws:
		for range 20 {
			text, secrets := withSecrets(rng, line+" ⏎ END")
			text = strings.Replace(text, " ⏎ ", "\n", 1)
			got := Text(text)
			for _, secret := range secrets {
				if strings.Contains(got, secret) || !strings.HasSuffix(got, "\nEND") || Text(got) != got {
					t.Errorf("%q gives %q", line, got)
					break draws
				}
			}
		}
	}
}

func TestCausesAndOrdinaryValuesStay(t *testing.T) {
	for _, line := range linesOf(t, "harmless.txt") {
		if got := Text(line); got != line {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func TestFindGivesPlacesInTheOriginal(t *testing.T) {
	const text = "a [redacted] password=x1 b next=%2F%3Ftoken%3Dabc%26c%3D1 token=[redacted]"
	var got []string
	for _, r := range Find(text) {
		got = append(got, text[r.Start:r.End])
	}
	if strings.Join(got, "|") != "x1 b|abc" {
		t.Errorf("got %q", got)
	}
}

func TestField(t *testing.T) {
	const key = "Zk3fQ9x1LkD0aBcdEf77"
	for _, test := range [][3]string{
		{"env.STRIPE_KEY", key, Mask}, {"sessionid.keyword", key, Mask}, {"DB_PASSWORD_PROD", "swordfish", Mask}, {"note", "token=" + key, "token=" + Mask},
		{"env.value", key, Mask}, {"process.args", key, Mask}, {"process.args", "python3", "python3"},
		{"env.value", "swordfish", Mask}, {"request.headers.value", "a b", Mask}, {"hdr.value", key + ", b", Mask}, {"args", "swordfish", Mask}, {"args", "-pswordfish", Mask},
		{"env.value", "8080", "8080"}, {"status.value", "Started", "Started"}, {"args", "--password", "--password"}, {"args", "run, --fast", "run, --fast"}, {"cmd", "GET", "GET"},
		{"cache_key", key, key}, {"label_key", "team", "team"}, {"token", "expired", "expired"}, {"trace_id", key, key},
	} {
		if got := Field(test[0], test[1]); got != test[2] {
			t.Errorf("Field(%q, %q) = %q", test[0], test[1], got)
		}
	}
}

func TestALineCutAnywhereIsRedactedOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, line := range linesOf(t, "secrets.txt") {
		text, _ := withSecrets(rng, line)
		for at := range len(text) {
			for _, part := range []string{text[:at], text[at:]} {
				if once := Text(part); Text(once) != once {
					t.Errorf("%q gives %q and then %q", part, once, Text(once))
				}
			}
		}
	}
}

func TestAKeyLoggedByTheLineIsHidden(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, line := range []string{"{64}", "{70}\n", "stdout: {30}+{20}/{12}"} {
		text, secrets := withSecrets(rng, line)
		if got := Text(text); strings.Contains(got, secrets[0]) {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{"sum " + strings.Repeat("9f86d081", 8), "GET " + strings.Repeat("/orderService/v2", 4)} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
