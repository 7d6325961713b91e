"""What an author tunes an atlas by: its figures as a whole, and what a change does to them."""
