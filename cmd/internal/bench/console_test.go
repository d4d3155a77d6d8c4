package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// consoleSteps each start from the overview. The last of the keys is timed, and must bring up the text.
var consoleSteps = []struct{ name, keys, text string }{
	{"patterns", "A", "All patterns"},
	{"slots", "V", "Most common"},
	{"logs", "a", "Lines"},
	{"logs:slowest", "O", "Slowest"},
	{"context", "c", "Around"},
	{"context:trace", "t", "Trace"},
	{"aggregate", "B\r", "Events"},
	{"aggregate:p95", "%\r", "p95"},
	{"compare", "d", "What sets them apart"},
	{"services", "R", "Services"},
	{"status", "H", "Status"},
	{"indices", "D", "Overview ›"},
	{"mapping", "M", "Roles"},
}

// timeConsole runs the console on a terminal. A step lasts until the screen stops changing, as a spinner turns while it loads.
func (l lab) timeConsole(b *testing.B, index string, args ...string) {
	times := map[string][]time.Duration{}
	for b.Loop() {
		clearCache(b, index)
		command := l.command(b, l.binary, append(args, "--from", windowFrom, "--to", windowTo)...)
		command.Env = append(command.Env, "TERM=xterm-256color")
		start := time.Now()
		terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 160})
		if err != nil {
			b.Skip("no pseudo-terminal: ", err)
		}
		output := make(chan []byte, 1024)
		go func() {
			defer close(output)
			for chunk := make([]byte, 1<<16); ; {
				n, err := terminal.Read(chunk)
				if err != nil {
					return
				}
				output <- slices.Clone(chunk[:n])
			}
		}()
		press := func(key, text string) time.Duration {
			start := time.Now()
			if _, err := terminal.WriteString(key); err != nil {
				b.Fatal(err)
			}
			return settled(b, output, text).Sub(start)
		}
		times["investigate"] = append(times["investigate"], settled(b, output, "Leads").Sub(start))
		for _, step := range consoleSteps {
			last := len(step.keys) - 1
			if clearCache(b, index); last > 0 {
				press(step.keys[:last], "")
			}
			times[step.name] = append(times[step.name], press(step.keys[last:], step.text))
			press("\x1b", "")
		}
		press("q", "")
		_, _ = command.Wait(), terminal.Close()
	}
	reportMedians(b, times, "-ms")
}

// settled gives the time of the last output before a pause, once the text has been written.
func settled(b *testing.B, output <-chan []byte, text string) (last time.Time) {
	const pause, patience = 400 * time.Millisecond, 10 * time.Second
	var written []byte
	for last = time.Now(); ; {
		select {
		case chunk, open := <-output:
			if !open {
				return last
			}
			written, last = append(written, chunk...), time.Now()
		case <-time.After(pause):
			if screen := ansi.Strip(string(written)); strings.Contains(screen, text) {
				return last
			} else if time.Since(last) > patience {
				b.Fatalf("no %q in\n%s", text, screen)
			}
		}
	}
}
