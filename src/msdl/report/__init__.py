"""Tables, figures and pages. They only draw."""
