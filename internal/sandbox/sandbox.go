// Package sandbox evaluates users' input in child processes, which are this same program.
//
// A template, a patch or a schema can loop for ever, take all memory or overflow the stack, and Go can stop none of
// that within a process. So each such piece of work is a Job. A Worker runs it under one set of Limits, with no network
// and no program to start. What it needs of the tree or the cluster, it asks of its parent with a Question.
// Children are kept for the next job.
package sandbox

import "context"

// Job is work that a child does.
type Job[Request, Result any] struct {
	worker *Worker
	name   string
}

// Define adds a job to a worker. An error of run is the input's fault, and comes back as its text.
func Define[Request, Result any](worker *Worker, name string, run func(Request) (Result, error)) Job[Request, Result] {
	worker.jobs[name] = handlerOf(run)
	return Job[Request, Result]{worker: worker, name: name}
}

// Run returns the job's own error, a *LimitError, or the cause with which the context has ended.
//
// key names the input, or is "". Work under a key that was past a limit is not tried again, and a child that
// has seen the key is preferred.
func (j Job[Request, Result]) Run(ctx context.Context, key string, request Request, answers ...Answer) (Result, error) {
	var result Result
	body, err := encoding.Marshal(request)
	if err == nil {
		body, err = call(ctx, j.worker.name, j.name, key, body, answers)
	}
	if err == nil {
		err = decoding.Unmarshal(body, &result)
	}
	return result, err
}

// Question is something that a job asks its parent.
type Question[Query, Reply any] string

// Answer is how a parent replies to one Question.
type Answer struct {
	question string
	reply    handler
}

// AnsweredBy returns the answer for Job.Run. An error of reply goes back to the job as its text.
func (q Question[Query, Reply]) AnsweredBy(reply func(Query) (Reply, error)) Answer {
	return Answer{question: string(q), reply: handlerOf(reply)}
}

// Ask is for a running job. The parent is asked each query once, and every call gets a copy of its reply.
func (q Question[Query, Reply]) Ask(query Query) (reply Reply, err error) {
	body, err := encoding.Marshal(query)
	if err == nil {
		body, err = ask(string(q), body)
	}
	if err == nil {
		err = decoding.Unmarshal(body, &reply)
	}
	return reply, err
}

// handler is a function whose argument and result are encoded.
type handler func([]byte) ([]byte, error)

func handlerOf[In, Out any](function func(In) (Out, error)) handler {
	return func(body []byte) ([]byte, error) {
		var in In
		if err := decoding.Unmarshal(body, &in); err != nil {
			return nil, err
		}
		out, err := function(in)
		if err != nil {
			return nil, err
		}
		return encoding.Marshal(out)
	}
}
