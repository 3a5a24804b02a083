package trial

import (
	"github.com/thinkyeval/thinkyeval/internal/model/endpoint"
	"github.com/thinkyeval/thinkyeval/internal/scoring"
)

// modelNames tells which models gave one endpoint's samples, in this process and in the runs that it carries on.
type modelNames struct {
	fresh   map[string]bool
	resumed map[*scoring.Outcome]*knownSamples
}

// noteModel files a sample by the model that gave it. The caller holds s.mu.
func (s *Sampler) noteModel(e *endpoint.Endpoint, series *Series, o *scoring.Outcome, reused bool) {
	if o.Model == "" || !o.Scored() {
		return
	}
	names, ok := s.models[e]
	if !ok {
		names = modelNames{map[string]bool{}, map[*scoring.Outcome]*knownSamples{}}
		s.models[e] = names
	}
	if reused {
		names.resumed[o] = series.knownSamples
	} else {
		names.fresh[o.Model] = true
	}
}

// ForgetSwapped drops the samples of earlier runs that another model gave than the one which answers now, and reports
// whether there were any. It leaves an endpoint alone that answers under several names, as a router does. No Work may be running.
func (s *Sampler) ForgetSwapped() (dropped bool) {
	for e, names := range s.models {
		for o, known := range names.resumed {
			if len(names.fresh) == 1 && !names.fresh[o.Model] {
				known.outcomes[o.Place], dropped = nil, true
				delete(names.resumed, o)
				delete(s.answered[e], o.Model)
			}
		}
	}
	return dropped
}
