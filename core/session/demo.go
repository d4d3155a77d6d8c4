package session

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/logs"
)

// demoName is the source of a scenario: demo for the first, demo-NAME for the others.
func demoName(scenario string) string {
	if scenario == demo.Scenarios[0].Name {
		return "demo"
	}
	return "demo-" + scenario
}

func demoScenario(source string) (scenario string, ok bool) {
	for _, s := range demo.Scenarios {
		if demoName(s.Name) == source {
			return s.Name, true
		}
	}
	return "", false
}

// UseDemo makes a built-in incident the default source.
func (s *Session) UseDemo(scenario string) error {
	known, err := demo.Find(scenario)
	if err != nil {
		return err
	}
	s.adopt(s.demoSource(demoName(known.Name), known.Name))
	return nil
}

func (s *Session) demoSource(name, scenario string) *Source {
	src := s.newSource(&config.Source{Name: name, Description: "A built-in incident", Provider: config.ProviderFiles, Paths: []string{StreamPath}}, "--source", name)
	src.demo = &demoWorld{scenario: scenario}
	src.open = func() (logs.Provider, error) {
		var lines bytes.Buffer
		if err := demo.Write(&lines, scenario); err != nil {
			return nil, err
		}
		return s.connect(src.Config, Stream{Name: name + ".log", Reader: &lines})
	}
	return src
}
