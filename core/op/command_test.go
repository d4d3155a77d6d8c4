package op

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
)

func TestAShellReadsWordsBackUnchanged(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	words := []string{"plain", "", "two words", "it's", `$(echo x) $HOME "q" \n`, "`echo x`; echo y | cat & #", "<ip>:<port>", "~", "*", "=cmd", "!!", "{a,b}", "配送 é", "a\nb\x1b[2J'\\", "\u009b1m"}
	line := `printf '%s\0'`
	for _, word := range words {
		line += " " + shellWord(word)
	}
	if strings.ContainsFunc(line, unicode.IsControl) {
		t.Errorf("the command holds a control character: %q", line)
	}
	out, err := exec.CommandContext(t.Context(), bash, "-c", line).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q, %v\nwant %q", out, err, want)
	}
}
