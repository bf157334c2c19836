"""Routes for one set of trips, and the trips behind them."""
