FROM python:3.11-slim

# Dependencies come first, so that a change to the code does not install them again.
COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.txt "/src[s3]" \
    && useradd --create-home --uid 1000 autogrd \
    && install -d -o autogrd -g autogrd /data

USER autogrd
WORKDIR /home/autogrd
ENV AUTOGRD_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["autogrd", "serve", "--host", "0.0.0.0"]
