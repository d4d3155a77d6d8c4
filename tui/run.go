// Package tui is the console. Its root model routes input and lays out a stack of
// screens, which are in the packages under screen/.
package tui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/colorprofile"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/sources"
)

const (
	framesPerSecond = 120
	spareThreads    = 2
	restFor         = 120 * time.Millisecond
)

// Options says what the console opens with.
type Options struct {
	// Input is the first investigation. With no source here or in the session,
	// the console opens with its welcome screen.
	Input core.InvestigateInput
	// Package is a saved one, shown in place of the first investigation. Input
	// then names its source, if that can be reached.
	Package *investigate.Package
	// Tour starts the guided tour.
	Tour bool
	// Theme is a name or a TOML file; empty for the configured one.
	Theme string
}

// Run shows the console until the user quits or the context ends, and restores
// the terminal either way. Keys come from the terminal even when stdin is a pipe.
func Run(ctx context.Context, session *session.Session, options Options) error {
	// Reading files keeps every core busy. With threads to spare, a key is
	// handled at once instead of waiting for a reader to be preempted.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareThreads)
	calls, cancel := context.WithCancel(ctx)
	defer cancel()
	var program *tea.Program
	a, err := newApp(calls, session, options, screen.Host{
		Send: func(msg tea.Msg) { program.Send(msg) },
		Timer: func(pause time.Duration, msg tea.Msg) tea.Cmd {
			return tea.Tick(pause, func(time.Time) tea.Msg { return msg })
		},
		Clipboard: copyThrough(os.Stdout),
		Rest:      restFor,
		Local:     time.Local,
		Colours:   terminalColours(),
	})
	if err != nil {
		return err
	}
	program = tea.NewProgram(a, tea.WithContext(ctx), tea.WithoutSignalHandler(),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(framesPerSecond))
	_, err = program.Run()
	cancel()
	a.Finish()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tea.ErrProgramPanic):
		return fault.New(fault.Internal, "the console crashed").WithHint("This is a bug in searchops; please report it with the trace above.")
	case err != nil:
		return fault.New(fault.Unsupported, "the console cannot use this terminal: %v", err).WithHint("Add --format text to print the evidence instead.")
	}
	return nil
}

// terminalColours goes by the environment alone, as a terminal that is asked may never answer.
func terminalColours() termenv.Profile {
	if os.Getenv("NO_COLOR") != "" {
		return termenv.Ascii
	}
	switch colorprofile.Env(os.Environ()) {
	case colorprofile.TrueColor:
		return termenv.TrueColor
	case colorprofile.ANSI256:
		return termenv.ANSI256
	case colorprofile.ANSI:
		return termenv.ANSI
	}
	return termenv.Ascii
}

func newApp(ctx context.Context, session *session.Session, options Options, h screen.Host) (*app, error) {
	configuration := session.Config()
	a := &app{Context: screen.NewContext(ctx, session, h)}
	a.Investigate = func(input core.InvestigateInput) { sources.Investigate(a.Context, input) }
	a.StartTour = func() { a.tour.step = 1 }
	if configuration.Path != "" {
		a.theme.dir = filepath.Join(filepath.Dir(configuration.Path), "themes")
	}
	if err := a.useTheme(cmp.Or(options.Theme, configuration.Theme, a.defaultTheme())); err != nil {
		return nil, err
	}
	input := options.Input
	switch {
	case options.Package != nil:
		sources.OpenPackage(a.Context, options.Package, input)
	case cmp.Or(input.Source, session.DefaultSource()) == "":
		a.Push(sources.NewWelcome(a.Context))
	default:
		sources.Investigate(a.Context, input)
	}
	if options.Tour {
		a.StartTour()
	}
	return a, nil
}
