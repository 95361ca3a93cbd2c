// Package routes builds journeys one stop at a time.
package routes

// Route is the stops of a journey, in order.
type Route []string

// Then returns the route with one more stop.
func (r Route) Then(stop string) Route {
	longer := append(r, stop)
	return longer[:len(longer):len(longer)]
}

// Back returns the route without its last stop.
func (r Route) Back() Route {
	if len(r) == 0 {
		return r
	}
	return r[:len(r)-1]
}
