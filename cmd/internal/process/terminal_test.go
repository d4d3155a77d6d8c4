//go:build unix

package process

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onMuteTerminal gives all that a command writes to a terminal that never answers.
func onMuteTerminal(t *testing.T, env []string, args ...string) string {
	t.Helper()
	command := program(t, "searchops", args...)
	command.Env = append(command.Env, append([]string{"TERM=xterm-256color"}, env...)...)
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	output, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error
	if err := command.Wait(); err != nil {
		t.Fatalf("%v: %q", err, output)
	}
	return string(output)
}

func TestAMuteTerminalIsAskedNothing(t *testing.T) {
	if got, want := onMuteTerminal(t, nil, "sources", "--json"), `{"defaultSource":"","sources":[]}`+"\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATerminalGetsText(t *testing.T) {
	if got := onMuteTerminal(t, nil, "logs", sampleLog(t)); !strings.Contains(got, "8 events") || !strings.Contains(got, "\x1b[31merror") {
		t.Errorf("no coloured table in %q", got)
	}
	if got := onMuteTerminal(t, []string{"NO_COLOR=1"}, "logs", sampleLog(t)); !strings.Contains(got, "8 events") || strings.Contains(got, "\x1b[3") {
		t.Errorf("no plain table in %q", got)
	}
}

func TestADumbTerminalGetsTheReportInsteadOfTheConsole(t *testing.T) {
	if got := onMuteTerminal(t, []string{"TERM=dumb"}, sampleLog(t)); !strings.Contains(got, "Connection refused to <ip>:<port>") || strings.Contains(got, "\x1b") {
		t.Errorf("no plain report in %q", got)
	}
}

func TestAnInterruptEndsFollowing(t *testing.T) {
	command := program(t, "searchops", "logs", sampleLog(t), "--follow")
	output, err := command.StdoutPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if failure, ok := errors.AsType[*exec.ExitError](command.Wait()); !ok || failure.ExitCode() != 130 {
		t.Errorf("got %v, want exit status 130", failure)
	}
}

func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	output, err := program(t, "sh", "-c", "searchops patterns --source demo --assign | head -n 1").CombinedOutput()
	if err != nil || strings.Count(string(output), "\n") != 1 || !strings.HasPrefix(string(output), `{"patternId"`) {
		t.Errorf("got %q, %v", output, err)
	}
}
