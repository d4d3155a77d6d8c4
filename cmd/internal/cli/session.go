package cli

import (
	"bufio"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

const (
	// stdinPatience is how long a silent pipe is waited on before the user is told.
	stdinPatience = 3 * time.Second
)

// openSession loads the configuration on first use, so that help works with a broken one.
func (a *app) openSession() (*session.Session, error) {
	if a.session != nil {
		return a.session, nil
	}
	loaded, err := config.Load(a.configPath)
	if err != nil {
		return nil, err
	}
	s := session.New(loaded, a.Connect)
	s.Stdin.Reader = a.Stdin
	if a.configPath != "" {
		s.Flags = append(s.Flags, "--config", loaded.Path)
	}
	if a.timezone != "" {
		var known bool
		if s.Zone, known = config.ParseZone(a.timezone); !known {
			return nil, fault.New(fault.InvalidParameter, "--timezone %q is not a known zone", a.timezone).WithHint(config.ZoneHint)
		}
		s.Flags = append(s.Flags, "--timezone", a.timezone)
	}
	if s.DateOrder = parse.DateOrder(a.dateOrder); !s.DateOrder.Valid() {
		return nil, fault.New(fault.InvalidParameter, "--date-order %q is not a known order", a.dateOrder).WithHint(parse.DateOrderHint)
	} else if a.dateOrder != "" {
		s.Flags = append(s.Flags, "--date-order", a.dateOrder)
	}
	if s.InputFormat = a.inputFormat; s.InputFormat != "" {
		s.Flags = append(s.Flags, "--input-format", s.InputFormat)
	}
	a.session = s
	return s, nil
}

// logsChoice holds the ways of naming logs that only the command line has.
type logsChoice struct {
	app          *app
	command      *cobra.Command
	url, profile string
	access       config.Access
}

func (a *app) bindLogsChoice(command *cobra.Command) *logsChoice {
	choice := &logsChoice{app: a, command: command}
	command.Use += " [FILE...]"
	if command.Flags().Lookup("source") == nil {
		command.Flags().StringArray("source", nil, "Configured source; repeat the flag for each `name`")
		completeWith(command, "source", a.sourceNames)
	}
	command.Flags().StringVar(&choice.url, "url", "", "A cluster that is not configured; logs in with $SEARCHOPS_USERNAME and $SEARCHOPS_PASSWORD, or $SEARCHOPS_TOKEN")
	command.Flags().StringVar(&choice.access.Auth, "auth", "", "The `kind` of login at --url: none, basic, bearer, api-key or sigv4 (default by which variables are set)")
	command.Flags().StringVar(&choice.access.CAFile, "ca-file", "", "A PEM `file` of the authorities to trust at --url")
	command.Flags().StringVar(&choice.access.TLSServerName, "tls-server-name", "", "The `name` on the certificate at --url, as through a tunnel")
	completeWith(command, "auth", func() []string {
		return []string{config.AuthNone, config.AuthBasic, config.AuthBearer, config.AuthAPIKey, config.AuthSigV4}
	})
	command.Flags().StringVar(&choice.profile, "profile", "", "A configured field profile for the files or the URL")
	return choice
}

// apply makes the named logs the session's default source, and reports whether
// any were named. With none, a command that reads events takes what is piped to it.
func (c *logsChoice) apply(s *session.Session, files []string) (named bool, err error) {
	choice := session.Choice{Sources: namesOf(c.command.Flags().Lookup("source")), Paths: files, URL: c.url, Access: c.access, Profile: c.profile}
	if c.url == "" && c.access != (config.Access{}) {
		return false, fault.Invalid("--auth, --ca-file and --tls-server-name go with --url").WithHint("A configured source has auth, ca_file and tls_server_name in the configuration.")
	}
	if len(files) == 0 && choice.Sources+choice.URL == "" && c.takesPipe(s) && c.app.logsArePiped(c.command.Context(), s) {
		choice.Paths = []string{session.StreamPath}
	}
	switch {
	case len(choice.Paths) > 0 || choice.URL != "":
		return true, s.Choose(choice)
	case c.profile != "":
		return false, fault.Invalid("--profile goes with files or --url").WithHint("A configured source names its profile in the configuration.")
	case choice.Sources != "":
		return true, s.Choose(choice)
	}
	return false, nil
}

// takesPipe reports whether the command reads events, and has no view that names its own logs.
func (c *logsChoice) takesPipe(s *session.Session) bool {
	view := c.command.Flags().Lookup("view")
	if view == nil {
		return false
	}
	scope := query.Scope{View: view.Value.String()}
	return s.OpenView(&scope) == nil && scope.Source == ""
}

// logsArePiped reports whether standard input holds logs. Programs often hand
// their children an idle socket or a closed pipe, which must not hide a
// configured source.
func (a *app) logsArePiped(ctx context.Context, s *session.Session) bool {
	info, err := a.Stdin.Stat()
	if err != nil || info.Mode()&fs.ModeCharDevice != 0 || info.Mode()&fs.ModeSocket != 0 && s.DefaultSource() != "" {
		return false
	}
	reminder := time.AfterFunc(stdinPatience, func() {
		a.note(doc.Faint, "Waiting for logs on standard input; to read others, name files, --source or --url.")
	})
	defer reminder.Stop()
	piped := bufio.NewReader(a.Stdin)
	s.Stdin.Reader = piped
	_, err = await(ctx, func() ([]byte, error) { return piped.Peek(1) })
	return err == nil
}

// mistypedCommand explains a first word that is no file and nearly a command.
func mistypedCommand(root *cobra.Command, words []string) error {
	if len(words) == 0 || words[0] == session.StreamPath || filepath.Ext(words[0]) != "" {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if _, err := os.Stat(words[0]); os.IsNotExist(err) {
		if meant := root.SuggestionsFor(words[0]); len(meant) > 0 {
			return fault.New(fault.InvalidParameter, "%q is neither a command nor a file", words[0]).WithHint("Did you mean searchops %s?", meant[0])
		}
	}
	return nil
}
