package pipeline

// RepeatingAll returns a plan that plays each unit of an old tree, even if it has not changed.
func RepeatingAll(plan Plan) Plan {
	plan.repeatsAll = true
	return plan
}
