//go:build unix

package process

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// console is the real program on a terminal of 80×24 that never answers.
type console struct {
	*testing.T
	command      *exec.Cmd
	user, device *os.File
	modes        *term.State
	output       chan []byte
	// unread is what the program wrote since the last thing that was awaited.
	unread []byte
}

func openConsole(t *testing.T, shell string) *console {
	t.Parallel()
	user, device, err := pty.Open()
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	t.Cleanup(func() { _, _ = user.Close(), device.Close() })
	c := &console{T: t, command: program(t, "sh", "-c", shell), user: user, device: device, output: make(chan []byte, 64)}
	c.command.Env = append(c.command.Env, "TERM=xterm-256color", "SSH_CONNECTION=remote")
	c.command.Stdin, c.command.Stdout, c.command.Stderr = device, device, device
	c.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.modes, err = term.GetState(int(device.Fd()))
	if err = errors.Join(err, pty.Setsize(user, &pty.Winsize{Rows: 24, Cols: 80}), c.command.Start()); err != nil {
		t.Fatal(err)
	}
	go func() {
		for {
			chunk := make([]byte, 1<<16)
			n, err := user.Read(chunk)
			if err != nil {
				return
			}
			select {
			case c.output <- chunk[:n]:
			case <-t.Context().Done():
				return
			}
		}
	}()
	return c
}

// awaits reads until the program has written text or, if it begins with ESC, that sequence.
func (c *console) awaits(want string) *console {
	c.Helper()
	deadline := time.After(30 * time.Second)
	for !bytes.Contains(c.unread, []byte(want)) && !strings.Contains(ansi.Strip(string(c.unread)), want) {
		select {
		case chunk := <-c.output:
			c.unread = append(c.unread, chunk...)
		case <-deadline:
			c.Fatalf("no %q in\n%s", want, ansi.Strip(string(c.unread)))
		}
	}
	return c
}

func (c *console) types(keys string) *console {
	c.unread = nil
	if _, err := c.user.WriteString(keys); err != nil {
		c.Fatal(err)
	}
	return c
}

// endsWith checks the exit status, and that the terminal is as it was found.
func (c *console) endsWith(status int) {
	c.Helper()
	for _, sequence := range []string{ansi.ResetModeAltScreenSaveCursor, ansi.ResetModeMouseButtonEvent, ansi.ShowCursor} {
		c.awaits(sequence)
	}
	_ = c.command.Wait()
	if got := c.command.ProcessState.ExitCode(); got != status {
		c.Errorf("the exit status is %d, not %d", got, status)
	}
	// Some systems revoke the terminal when its session ends, and the modes go with it.
	if modes, err := term.GetState(int(c.device.Fd())); err == nil && !reflect.DeepEqual(modes, c.modes) {
		c.Error("the terminal was left in raw mode")
	}
}

func TestTheConsoleWalksTheDemo(t *testing.T) {
	c := openConsole(t, "exec searchops demo").awaits("Suggested queries").awaits("version 3.7.2 → 3.8.0")
	c.types("\r").awaits("oldest first").awaits(" of 200").types("t").awaits("3 services")
	c.types("C").awaits("\x1b]52;c;").types("\x1b").awaits("oldest first")
	if err := pty.Setsize(c.user, &pty.Winsize{Rows: 60, Cols: 200}); err != nil {
		t.Fatal(err)
	}
	c.awaits("2 Event").types("q").endsWith(0)
}

func TestTheConsoleReadsLogsFromAPipeAndKeysFromTheTerminal(t *testing.T) {
	c := openConsole(t, "cat '"+sampleLog(t)+"' | searchops").awaits("stdin").awaits(" events")
	c.types("?").awaits("Keys").types("\x03").endsWith(0)
}

func TestASignalRestoresTheTerminal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			c := openConsole(t, "exec searchops").awaits("Where are the logs?")
			c.unread = nil
			if err := c.command.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			c.endsWith(130)
		})
	}
}
