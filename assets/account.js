// When a session ends under an open page, go to the sign-in form: Dash would only log the refusal.
new PerformanceObserver((requests) => {
  if (requests.getEntries().some((request) => request.responseStatus === 401)) location.reload();
}).observe({ type: "resource" });
