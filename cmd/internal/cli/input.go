package cli

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// maxJSONFile stops the reading of a file that no parameter would accept anyway.
const maxJSONFile = 1 << 20

// input turns the flags and the words of a command into an operation's arguments.
type input struct {
	app     *app
	command *cobra.Command
	params  []op.Param
	// logs is nil for an operation that reads none.
	logs *logsChoice
}

func (a *app) bindInput(command *cobra.Command, entry op.Operation) *input {
	in := &input{app: a, command: command, params: entry.Params()}
	flags := command.Flags()
	flags.SortFlags = false
	for _, param := range in.params {
		switch {
		case param.Arg != "" && param.Required:
			command.Use += " " + param.Arg
		case param.Arg != "":
			command.Use += " [" + param.Arg + "]"
		default:
			addFlag(flags, param)
			completeWith(command, param.Flag, a.choices(entry, param))
		}
	}
	if entry.Describe().ReadsLogs {
		in.logs = a.bindLogsChoice(command)
	} else {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	command.Args = cobra.ArbitraryArgs
	return in
}

func addFlag(flags *pflag.FlagSet, param op.Param) {
	switch param.Kind {
	case op.KindInt:
		flags.Int(param.Flag, 0, param.Usage())
	case op.KindBool:
		flags.Bool(param.Flag, false, param.Usage())
	case op.KindList:
		flags.StringArray(param.Flag, nil, param.Usage()+"; repeat the flag for each `value`")
	case op.KindValues:
		flags.StringArray(param.Flag, nil, param.Usage()+"; repeatable `NAME=VALUE`")
	case op.KindJSON:
		flags.String(param.Flag, "", param.Usage()+"; `JSON`, or @FILE")
	case op.KindText:
		if param.Several {
			flags.StringArray(param.Flag, nil, param.Usage()+"; or repeat the flag for each `name`")
		} else {
			flags.String(param.Flag, "", param.Usage())
		}
	}
}

// read gives the session, set on the logs that the words name, and the arguments.
func (in *input) read(words []string) (*session.Session, json.RawMessage, error) {
	args, files, err := in.arguments(words)
	if err != nil {
		return nil, nil, err
	}
	s, err := in.app.openSession()
	if err != nil {
		return nil, nil, err
	}
	if in.logs != nil {
		named, err := in.logs.apply(s, files)
		if err != nil {
			return nil, nil, err
		}
		if named && slices.ContainsFunc(in.params, func(p op.Param) bool { return p.Name == "source" }) {
			args["source"], _ = json.Marshal(s.DefaultSource()) // a string always encodes
		}
	}
	encoded, err := json.Marshal(args)
	return s, encoded, err
}

// arguments also gives the words that no parameter took.
func (in *input) arguments(words []string) (args map[string]json.RawMessage, files []string, err error) {
	args = map[string]json.RawMessage{}
	for _, param := range in.params {
		var texts []string
		switch flag := in.command.Flags().Lookup(param.Flag); {
		case param.Arg != "" && len(words) > 0:
			taken := 1
			if param.Kind == op.KindList {
				taken = len(words)
			}
			texts, words = words[:taken], words[taken:]
		case param.Arg != "" || !flag.Changed:
			continue
		case param.Several:
			texts = []string{namesOf(flag)}
		default:
			texts = flagTexts(flag)
		}
		if args[param.Name], err = encodeArgument(param, texts); err != nil {
			return nil, nil, err
		}
	}
	if len(words) > 0 && in.logs == nil {
		return nil, nil, fault.New(fault.InvalidParameter, "%s was given more words than it takes", in.command.CommandPath()).
			WithHint("Usage: %s. Put quotes around a value that has spaces.", in.command.UseLine())
	}
	return args, words, nil
}

func flagTexts(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

func encodeArgument(param op.Param, texts []string) (json.RawMessage, error) {
	switch param.Kind {
	case op.KindList:
		return json.Marshal(texts)
	case op.KindValues:
		return encodeValues(param, texts)
	case op.KindJSON:
		return readJSON(param, texts[0])
	case op.KindInt:
		if n, err := strconv.Atoi(texts[0]); err == nil {
			return json.Marshal(n)
		}
	case op.KindBool:
		return json.RawMessage(texts[0]), nil
	case op.KindText:
	}
	return json.Marshal(texts[0])
}

func encodeValues(param op.Param, pairs []string) (json.RawMessage, error) {
	if slices.ContainsFunc(pairs, func(pair string) bool { return !strings.Contains(pair, "=") }) {
		return nil, fault.New(fault.InvalidParameter, "--%s takes NAME=VALUE", param.Flag).WithHint("Repeat the flag for each name.")
	}
	values := op.Values{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if _, repeated := values[name]; repeated {
			return nil, fault.Invalid("--%s sets %q twice", param.Flag, fault.Echo(name)).WithHint("Give each name one value.")
		}
		values[name] = value
	}
	return json.Marshal(values)
}

func readJSON(param op.Param, text string) (json.RawMessage, error) {
	content := []byte(text)
	if path, named := strings.CutPrefix(text, "@"); named {
		file, err := openFile(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if content, err = io.ReadAll(io.LimitReader(core.DecodeText(file), maxJSONFile)); err != nil {
			return nil, fault.FromFile(path, err)
		}
	}
	var value json.RawMessage
	if err := json.Unmarshal(content, &value); err != nil {
		return nil, fault.New(fault.InvalidParameter, "--%s is not JSON: %v", param.Flag, err).
			WithHint("Put the JSON in single quotes, or in a file of up to %d bytes that you name as @FILE.", param.Max)
	}
	return value, nil
}

func openFile(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.FromFile(path, err)
	}
	return file, nil
}
