package action

import "encoding/json"

// Reach is how far one call goes.
type Reach struct {
	Effect Effect
	Needs  []Need
	// Host is the outside host that its input names, if it names one.
	Host string
}

// Reach works out what an input would touch. It runs nothing and checks no right.
func (a *Action) Reach(input json.RawMessage) (Reach, error) {
	if len(input) == 0 {
		input = json.RawMessage("{}")
	}
	b, err := a.bind(input)
	return Reach{Effect: b.effect, Needs: b.needs, Host: hostOf(b.sendsTo)}, err
}
