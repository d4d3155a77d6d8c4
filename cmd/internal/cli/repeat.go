package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/searchops-dev/searchops/core/query"
)

// refuseRepeats makes every flag that holds one value refuse a second, which would silently replace the first.
func refuseRepeats(command *cobra.Command) {
	for _, flags := range []*pflag.FlagSet{command.Flags(), command.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if _, isList := flag.Value.(pflag.SliceValue); !isList && flag.Value.Type() != "bool" {
				flag.Value, flag.DefValue = &singleValue{Value: flag.Value}, ""
			}
		})
	}
	for _, child := range command.Commands() {
		refuseRepeats(child)
	}
}

type singleValue struct {
	pflag.Value
	given *string
}

func (v *singleValue) Set(text string) error {
	if v.given != nil && *v.given != text {
		return errors.New("it takes one value, and already has another")
	}
	v.given = &text
	return v.Value.Set(text)
}

// namesOf gives the names that a repeatable flag was given as one text. Each use may itself list several.
func namesOf(flag *pflag.Flag) string {
	texts := flagTexts(flag)
	if len(texts) == 1 {
		return texts[0]
	}
	var names []string
	for _, text := range texts {
		listed := query.SplitNames(text)
		if names = append(names, listed...); len(listed) > 1 && flag.Name == "service" {
			names = append(names, text) // as for a single use, a service's own name may hold a comma
		}
	}
	return query.JoinNames(names...)
}
