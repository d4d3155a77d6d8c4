//go:build unix

package process

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestRemovingAKeyAsksAtATerminal(t *testing.T) {
	add := program(t, "searchops", "web", "keys", "add")
	add.Stdin = strings.NewReader("some-key-a1b2\n")
	if output, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, c := range [][2]string{{"", "needs confirmation"}, {"y", "Removed …a1b2"}} {
		remove := program(t, "searchops", "web", "keys", "remove", "a1b2")
		remove.Env = add.Env
		terminal, err := pty.Start(remove)
		if err != nil {
			t.Fatal(err)
		}
		screen := bufio.NewReader(terminal)
		question, _ := screen.ReadString(']')
		fmt.Fprint(terminal, c[0]+"\n")
		rest, _ := io.ReadAll(screen) // Linux ends a terminal's output with an error
		if err := remove.Wait(); question != "Remove SEARCHOPS_WEB_KEY_1 …a1b2? [y/N]" || !strings.Contains(string(rest), c[1]) {
			t.Errorf("answering %q: %s%s, %v", c[0], question, rest, err)
		}
		terminal.Close()
	}
}
