package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the program on PATH as searchops, for scripts and tests alike.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"searchops": func() { Main("") }})
}

// isolated is an environment that reaches none of the user's settings.
func isolated(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, "config"), "XDG_DATA_HOME=" + filepath.Join(home, "data"),
		"TZ=UTC", "AWS_EC2_METADATA_DISABLED=true", "PATH=" + os.Getenv("PATH"),
		"GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), // or a build with -cover warns on standard error
		"GORACE=atexit_sleep_ms=0",              // or every run under the race detector takes a second
	}
}

// program prepares a run of a command, usually searchops, in a fresh home.
func program(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir = t.TempDir()
	command.Env = isolated(command.Dir)
	return command
}

func sampleLog(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "app.log"))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(env.WorkDir)...)
			events, err := os.ReadFile(filepath.Join("testdata", "app.log"))
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "app.log"), events, 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits STATUS COMMAND ARG...".
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	if failure, ok := errors.AsType[*exec.ExitError](script.Exec(args[1], args[2:]...)); ok {
		status = failure.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("the exit status is %d, not %s", status, args[0])
	}
}
