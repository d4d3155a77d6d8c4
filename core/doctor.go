package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/tasks"
)

// Doctor checks the set-up.
var Doctor = op.New(op.About{
	Path: "doctor", ReadsLogs: true, Setup: true, Timeout: investigateTimeout,
	Summary:  "Check the configuration, credentials, connection, permissions and detected fields",
	Details:  "Checks every source unless one is named. Each failure comes with its fix, and sets the exit status.",
	Examples: []string{"searchops doctor", "searchops doctor --source prod --index 'app-*'", "searchops doctor app.log"},
}, examine)

// DoctorResult lists what was checked.
type DoctorResult struct {
	// OK is set when no check failed.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// Check is one finding.
type Check struct {
	Source  string     `json:"source,omitempty"`
	Name    string     `json:"name"`
	Status  string     `json:"status"`
	Code    fault.Code `json:"code,omitempty"`
	Message string     `json:"message"`
	Fix     string     `json:"fix,omitempty"`
}

func examine(ctx context.Context, s *session.Session, in Place) (*DoctorResult, error) {
	names := s.SourceNames()
	if src, err := s.Source(in.Source); in.Source != "" && err != nil {
		return nil, err
	} else if err == nil && (in.Source != "" || src.AdHoc) {
		names = nil
		for _, member := range src.Members() {
			names = append(names, member.Name)
		}
	}
	exams := make([]exam, len(names))
	var group tasks.Group
	group.SetLimit(parallelExams)
	for i, name := range names {
		group.Go(func() error {
			exams[i] = exam{session: s, place: Place{Source: name, Index: in.Index}}
			exams[i].run(ctx)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := &DoctorResult{Checks: configChecks(s, len(names))}
	for _, e := range exams {
		result.Checks = append(result.Checks, e.checks...)
	}
	result.OK = result.ExitStatus() == 0
	if fault.Is(ctx.Err(), fault.Interrupted) {
		return nil, ctx.Err()
	}
	return result, nil
}

// configChecks covers the file, and the references that no log source checks.
func configChecks(s *session.Session, sources int) []Check {
	configuration := s.Config()
	e := exam{}
	switch {
	case sources == 0:
		e.add("config", op.CheckWarning, "no log source is configured", "Run searchops to connect a cluster, or add a source to "+configuration.Path+". Files need no configuration.")
	case configuration.Found:
		e.add("config", op.CheckOK, configuration.Path+" loads", "")
	default:
		e.add("config", op.CheckOK, "there is no "+configuration.Path+", and none is needed", "")
	}
	listed, err := listCredentials(configuration, "")
	if e.failed("credentials", err) {
		return e.checks
	}
	for _, reference := range listed.References {
		for _, user := range reference.UsedBy {
			unchecked := strings.HasPrefix(user, worldUser) || user == webUser && configuration.Web.Enabled
			if unchecked && reference.Origin == missingCredential {
				e.add("credentials", op.CheckWarning, user+" needs "+reference.Ref+", which is not set", "Run searchops credentials set "+reference.Ref+".")
			}
		}
	}
	return e.checks
}

// exam checks one source step by step, and stops where the next step could not work.
type exam struct {
	session *session.Session
	place   Place
	checks  []Check
}

func (e *exam) add(name, status, message, fix string) {
	e.checks = append(e.checks, Check{Source: e.place.Source, Name: name, Status: status, Message: message, Fix: fix})
}

func (e *exam) failed(name string, err error) bool {
	if err != nil {
		failure := fault.From(err)
		e.add(name, op.CheckFailed, failure.Message, failure.Hint)
		e.checks[len(e.checks)-1].Code = failure.Code
	}
	return err != nil
}

func (e *exam) warned(name string, warnings []fault.Warning) {
	for _, warning := range warnings {
		if !slices.ContainsFunc(e.checks, func(c Check) bool { return c.Message == warning.Message }) {
			e.add(name, op.CheckWarning, warning.Message, "")
		}
	}
}

func (e *exam) run(ctx context.Context) {
	src, err := e.session.Source(e.place.Source)
	if e.failed("config", err) {
		return
	}
	for _, secret := range src.Config.Secrets() {
		if _, err := secret.Unregistered(ctx); e.failed("credentials", err) {
			return
		}
		e.add("credentials", op.CheckOK, fmt.Sprintf("%s comes from the %s", secret.Name(), secret.Origin()), "")
	}
	status, err := Status.Run(ctx, e.session, Place{Source: e.place.Source})
	if e.failed("connection", err) {
		return
	}
	e.add("connection", op.CheckOK, status.brief(), "")
	e.warned("permissions", status.Warnings)
	if _, err := src.Index(e.place.Index); err != nil {
		e.add("index", op.CheckWarning, "the source has no index of its own, so searching was not checked", `Add index = "logs-*" to the source, or give --index.`)
		return
	}
	if src.Config.Index != "" && !e.session.Traits(e.place.Source).NeedsIndex {
		e.add("index", op.CheckWarning, "index is for clusters, and selects nothing in this source", "Remove it. Choose files with paths, or with --index.")
	}
	mapping, err := Mapping.Run(ctx, e.session, MappingInput{Place: e.place})
	if e.failed("fields", err) {
		return
	}
	e.checkRoles(mapping.Fields)
	e.warned("fields", mapping.Warnings)
	e.checkSpans(ctx, mapping)
	found, err := Logs.Run(ctx, e.session, LogsInput{Scope: query.Scope{Source: e.place.Source, Index: e.place.Index}, Limit: 1})
	if e.failed("search", err) {
		return
	}
	window := ""
	if e.session.Traits(e.place.Source).NeedsRange {
		window = " in the last " + query.FormatDuration(defaultWindow)
	}
	e.add("search", op.CheckOK, "a search found "+doc.Counted(found.Total, "event")+window, "")
	e.warned("search", found.Warnings)
}

var profileKeys = map[logs.Role]string{logs.RoleTraceID: "trace_id"}

func (e *exam) checkRoles(fields logs.Bindings) {
	for _, role := range boundRoles(fields) {
		if binding := fields[role]; binding.Origin != logs.ByConvention {
			e.add("fields", op.CheckOK, fmt.Sprintf("%s is %s (%s)", role, binding.Name, binding.Origin), "")
			continue
		}
		e.add("fields", op.CheckWarning, fmt.Sprintf("no field was found for %s", role),
			fmt.Sprintf("If there is one, name it as %s_field in the source's profile; the mapping command lists the fields.", cmp.Or(profileKeys[role], string(role))))
	}
}

// checkSpans says whether spans are read, and points at those of a cluster that the index leaves out.
func (e *exam) checkSpans(ctx context.Context, mapping *MappingResult) {
	if len(mapping.Spans) > 0 {
		e.add("spans", op.CheckOK, "spans are read from "+strings.Join(firstFew(mapping.Spans), ", "), "")
		return
	}
	_, provider, err := e.session.Provider(e.place.Source)
	if err != nil || !provider.Traits().NeedsIndex {
		return
	}
	indices, _ := provider.Indices(ctx, "*") // an account need not be allowed to list them
	var unread []string
	for _, index := range indices {
		if index.Spans != "" {
			unread = append(unread, index.Name)
		}
	}
	if len(unread) > 0 {
		e.add("spans", op.CheckWarning, "the cluster has spans that are not read, in "+strings.Join(firstFew(unread), ", "),
			fmt.Sprintf("To follow requests through them, name them with the logs, as in --index %s. A * covers the daily indices.", op.ShellLine(mapping.Index+","+unread[len(unread)-1])))
	}
}

// ExitStatus is that of the first failure, or 0.
func (r *DoctorResult) ExitStatus() int {
	for _, check := range r.Checks {
		if check.Status == op.CheckFailed {
			return check.Code.ExitStatus()
		}
	}
	return 0
}

// Document lists the checks, each fix below its finding.
func (r *DoctorResult) Document() *doc.Doc {
	var rows [][]string
	for _, check := range r.Checks {
		rows = append(rows, []string{check.Status, check.Source, check.Name, check.Message})
		if check.Fix != "" {
			rows = append(rows, []string{"", "", "", "Fix: " + check.Fix})
		}
	}
	d := &doc.Doc{}
	if r.OK {
		d.Title("No check failed")
	} else {
		d.Title("Some checks failed")
	}
	d.Table([]doc.Column{{Name: "Result", Tones: op.CheckTones}, {Name: "Source"}, {Name: "Check"}, {Name: "Finding"}}, rows)
	return d
}
