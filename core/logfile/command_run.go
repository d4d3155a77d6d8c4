package logfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/tasks"
)

// placeholder also matches the near misses, so that they can be refused. Other braces are the command's own.
var placeholder = regexp.MustCompile(`\{(?:from|to|since)(?:_\w*)?\}`)

// placeholders gives the text for each, rounded outwards so that the command prints all of the range.
func placeholders(during logs.Range, now time.Time) map[string]string {
	from, to := during.From.UTC(), during.To.UTC()
	lastSecond := to.Add(time.Second - 1).Truncate(time.Second)
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	return map[string]string{
		"{from}": from.Format(time.RFC3339), "{from_epoch}": number(from.Unix()), "{from_epoch_ms}": number(from.UnixMilli()),
		"{to}": lastSecond.Format(time.RFC3339), "{to_epoch}": number(lastSecond.Unix()), "{to_epoch_ms}": number(to.Add(time.Millisecond - 1).UnixMilli()),
		// The command starts a moment later, and counts back from its own now.
		"{since}": number(max(1, int64(math.Ceil((now.Sub(from)+commandStartup).Seconds())))) + "s",
	}
}

// CheckCommand refuses an argument list that could not be run as a source.
func CheckCommand(args []string) error {
	if len(args) == 0 || args[0] == "" || placeholder.MatchString(args[0]) {
		return fault.New(fault.ConfigurationInvalid, "the command names no program").WithHint(`Give the program and each argument apart: ["journalctl", "--since=@{from_epoch}"].`)
	}
	known := placeholders(logs.Range{}, time.Time{})
	for _, name := range placeholder.FindAllString(strings.Join(args, " "), -1) {
		if known[name] == "" {
			return fault.New(fault.ConfigurationInvalid, "the command has the unknown placeholder %s", name).
				WithHint("Use {from} and {to}, either with _epoch or _epoch_ms, or {since}.")
		}
	}
	return nil
}

// output is what a command printed for some ranges.
type output struct {
	*Provider
	ranges            []logs.Range
	started, finished time.Time
}

// run reads all that the command prints for each range. The caller must close the output.
func (c *Command) run(ctx context.Context, ranges []logs.Range) (*output, error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	printed, stdout := io.Pipe()
	options := c.options
	options.Paths, options.Stdin, options.Impatient = []string{input.Stdin}, printed, false
	provider, err := New(options)
	if err != nil {
		return nil, err
	}
	out := &output{Provider: provider, ranges: ranges, started: time.Now()}
	var running tasks.Group
	running.Go(func() (err error) {
		defer stdout.Close()
		for i := 0; i < len(ranges) && err == nil; i++ {
			if i > 0 { // the run before may not have ended its last line
				_, _ = stdout.Write([]byte{'\n'})
			}
			err = c.execute(limited, ranges[i], stdout)
		}
		return err
	})
	logs.Report(ctx, logs.Progress{Stage: "running " + c.args[0]})
	listing := provider.inputs.List()
	defer listing.Release()
	_, _, err = listing.Views[0].Length(ctx, math.MaxInt64)
	if damage := listing.Views[0].Damage(); err == nil && damage != nil {
		err = cannotRead("the output of "+c.args[0], damage.Error())
	}
	if printed.Close(); err != nil {
		cancel()
	}
	if err = cmp.Or(ctx.Err(), err, running.Wait()); err != nil {
		provider.Close()
		return nil, err
	}
	out.finished = time.Now()
	return out, nil
}

// execute runs the command once. No shell is involved, and nothing of a request but its times gets in.
func (c *Command) execute(ctx context.Context, during logs.Range, stdout io.Writer) error {
	values, args := placeholders(during, time.Now()), slices.Clone(c.args)
	for i := range args {
		args[i] = placeholder.ReplaceAllStringFunc(args[i], func(name string) string { return values[name] })
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	lines, stderr := &boundedOutput{to: stdout, room: c.maxBytes, stop: stop}, &lastBytes{}
	command.Stdout, command.Stderr, command.WaitDelay = lines, stderr, time.Second
	detach(command)
	err := command.Run()
	const narrow = "Narrow the time range, or make the command select less."
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errTooMuch):
		return fault.New(fault.ResponseTooLarge, "%s printed more than %d MiB", args[0], c.maxBytes>>20).WithHint(narrow)
	case cause != nil:
		return fault.New(fault.RequestTimeout, "%s did not end within %s%s", args[0], c.timeout, stderr.quoted()).
			WithHint("It must print the range and exit, without following. %s", narrow)
	case command.Process == nil:
		return fault.New(fault.SourceFailed, "cannot run %s: %v", args[0], cmp.Or(errors.Unwrap(err), err)).WithHint("Install it, or give its whole path in the source's command.")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // an agent that it leaves behind may keep the pipe open
		return fault.New(fault.SourceFailed, "%s failed (%v)%s", args[0], err, stderr.quoted()).WithHint("Run the source's command by hand to see why.")
	}
	return nil
}

var errTooMuch = errors.New("too much output")

type boundedOutput struct {
	to   io.Writer
	room int64
	stop context.CancelCauseFunc
}

func (o *boundedOutput) Write(p []byte) (int, error) {
	if o.room -= int64(len(p)); o.room < 0 {
		o.stop(errTooMuch)
		return 0, errTooMuch
	}
	return o.to.Write(p)
}

// lastBytes keeps the end of standard error, where a program says why it failed.
type lastBytes struct {
	text []byte
	cut  bool
}

func (b *lastBytes) Write(p []byte) (int, error) {
	if b.text = append(b.text, p...); len(b.text) > 2*stderrKeptBytes {
		b.text, b.cut = slices.Clone(b.text[len(b.text)-stderrKeptBytes:]), true
	}
	return len(p), nil
}

// quoted gives the last whole lines. It redacts first, since a secret that is cut off from its start is no longer known as one.
func (b *lastBytes) quoted() string {
	text := string(b.text)
	if b.cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	if text = redact.Text(text); len(text) > stderrBytes {
		_, text, _ = strings.Cut(text[len(text)-stderrBytes:], "\n")
	}
	if text = strings.TrimSpace(strings.ToValidUTF8(text, "")); text == "" {
		return ""
	}
	return ": " + text
}
